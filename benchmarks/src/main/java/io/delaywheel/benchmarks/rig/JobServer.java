package io.delaywheel.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** The main loop of a {@link Child}. */
public final class JobServer {

    private static final long STOP_LIMIT_SECONDS = 30;

    private JobServer() {}

    /** Opens the context and runs jobs on it. When the parent closes the pipe or dies, closes it and ends the JVM. */
    public static <C extends AutoCloseable> void serve(Callable<C> opener) {
        PrintStream parent = System.out;
        System.setOut(System.err);
        ExecutorService threads = Executors.newCachedThreadPool();
        try (C context = opener.call()) {
            answer(parent, new Envelope(Envelope.READY, true));
            BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = jobs.readLine(); line != null; line = jobs.readLine()) {
                Envelope job = Envelope.parse(line);
                threads.execute(() -> answer(parent, new Envelope(job.number(), run(job.content(), context))));
            }
            CompletableFuture.delayedExecutor(STOP_LIMIT_SECONDS, TimeUnit.SECONDS)
                    .execute(() -> Runtime.getRuntime().halt(2));
        } catch (Exception | Error e) {
            LoggerFactory.getLogger(JobServer.class).error("The application failed", e);
            System.exit(1);
        }
        System.exit(0);
    }

    @SuppressWarnings("unchecked") // Child accepts only jobs for this context
    private static <C> Object run(Object job, C context) {
        try {
            return ((Job<C, ?>) job).run(context);
        } catch (Exception | Error e) {
            LoggerFactory.getLogger(JobServer.class).error("A job failed", e);
            return new Envelope.Failure(e.toString());
        }
    }

    private static void answer(PrintStream parent, Envelope answer) {
        try {
            byte[] line = answer.toLine().getBytes(UTF_8);
            parent.write(line, 0, line.length);
            parent.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
