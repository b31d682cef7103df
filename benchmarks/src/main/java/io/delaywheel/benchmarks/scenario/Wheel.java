package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** An application on tables of its own. No call waits for it longer than {@code bench.limit}. */
final class Wheel implements AutoCloseable {

    /** For a message that has left the tables to reach the consumer. */
    private static final long TRANSIT_MILLIS = 3_000;

    private final Bench bench;
    private final Database database;
    private final Child<Subject> app;

    private Wheel(Bench bench, Database database, Child<Subject> app) {
        this.bench = bench;
        this.database = database;
        this.app = app;
    }

    /** Settings are Spring's key=value. */
    static Wheel start(Bench bench, String... settings) throws IOException {
        return start(bench, List.of(), List.of(settings));
    }

    static Wheel start(Bench bench, List<String> jvmOptions, List<String> settings) throws IOException {
        return start(bench, bench.databases().create(), jvmOptions, settings);
    }

    /** Takes over the database. */
    static Wheel start(Bench bench, Database database, List<String> jvmOptions, List<String> settings)
            throws IOException {
        try {
            return new Wheel(bench, database, bench.start(database, jvmOptions, settings));
        } catch (IOException | RuntimeException e) {
            database.close();
            throw e;
        }
    }

    Child<Subject> app() {
        return app;
    }

    Database database() {
        return database;
    }

    <R> R call(Job<Subject, R> job) {
        return await(job.getClass().getSimpleName(), app.submit(job));
    }

    <R> R await(String step, CompletableFuture<R> answer) {
        try {
            return answer.orTimeout(bench.limit().toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof TimeoutException ? new Unfinished(step, bench.limit()) : e;
        }
    }

    void await(String step, BooleanSupplier done) {
        long deadline = System.currentTimeMillis() + bench.limit().toMillis();
        while (!done.getAsBoolean()) {
            if (System.currentTimeMillis() > deadline) {
                throw new Unfinished(step, bench.limit());
            }
            Processes.sleep(100);
        }
    }

    /** Waits for this many messages. Those that do not come in time are slow if they are still stored, and else lost. */
    void await(Arrivals arrivals, int count) {
        boolean complete = arrivals.awaitWithin(count, bench.limit());
        arrivals.requireNoneEarly();
        if (!complete) {
            long stored = database.messagesFor(arrivals.topic());
            if (!arrivals.awaitWithin((int) (count - stored), Duration.ofMillis(TRANSIT_MILLIS))) {
                throw new IllegalStateException("Lost messages: of " + count + " for " + arrivals.topic() + ", "
                        + arrivals.distinct() + " arrived and " + stored + " are stored.");
            }
            throw new Unfinished(
                    "The delivery of " + count + " messages, of which " + stored + " wait,", bench.limit());
        }
    }

    /** Throws unless exactly this many messages wait for the topics that start so: none was lost or left early. */
    void requireStored(String topic, long count) {
        long stored = database.messagesFor(topic);
        if (stored != count) {
            throw new IllegalStateException(stored + " messages are stored for " + topic + ", not " + count + ".");
        }
    }

    /** Only a flight recording needs a stop in good order, which takes long with many producers. */
    @Override
    public void close() {
        try (database) {
            if (bench.isRecording()) {
                app.close();
            } else {
                app.kill();
            }
        }
    }
}
