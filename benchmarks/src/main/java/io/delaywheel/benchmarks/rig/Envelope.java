package io.delaywheel.benchmarks.rig;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;

/** One line on the pipe between a parent and its child: a job, or the answer to the job of the same number. */
record Envelope(long number, Object content) {

    /** The number of the child's first line, which says that it has started. */
    static final long READY = 0;

    /** Sets our lines apart from what the JVM itself prints. */
    static final String MARK = "job ";

    private static final ObjectMapper JSON = new ObjectMapper().disable(SerializationFeature.FAIL_ON_EMPTY_BEANS);

    /** The answer to a job that threw. */
    record Failure(String reason) {}

    String toLine() throws IOException {
        return MARK + number + " " + content.getClass().getName() + " " + JSON.writeValueAsString(content) + "\n";
    }

    static Envelope parse(String line) throws IOException {
        String[] parts = line.substring(MARK.length()).split(" ", 3);
        try {
            return new Envelope(Long.parseLong(parts[0]), JSON.readValue(parts[2], Class.forName(parts[1])));
        } catch (ClassNotFoundException | IndexOutOfBoundsException e) {
            throw new IOException("The line is cut short, or parent and child are of different builds.", e);
        }
    }
}
