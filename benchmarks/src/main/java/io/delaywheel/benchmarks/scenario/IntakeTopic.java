package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.RunIntake;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** A new topic under the broker's filter, with an application that takes it in. */
final class IntakeTopic implements AutoCloseable {

    /** The one namespace that the benchmarks' broker filters. */
    static final String NAMESPACE = "public/filtered";

    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Bench bench;
    private final String name;
    private final Database database;
    private final Child<Subject> app;

    IntakeTopic(Bench bench) throws IOException {
        this.bench = bench;
        name = NAMESPACE + "/" + bench.newTopic();
        database = bench.databases().create();
        app = bench.start(database, List.of(), List.of("delay.intake.topics=" + name));
    }

    /** From 1 to 24 hours, and always the same for a number. */
    static long longDelayMillis(int number) {
        return new SplittableRandom(number).nextLong(HOUR, 24 * HOUR);
    }

    String name() {
        return name;
    }

    Child<Subject> app() {
        return app;
    }

    void run(boolean on) {
        app.call(new RunIntake(on));
    }

    /** Waits until intake has acknowledged every entry. */
    void awaitCaughtUp() throws IOException {
        awaitBacklog(0);
    }

    /** Waits until at most this many entries are unacknowledged, and returns their number. */
    long awaitBacklog(long most) throws IOException {
        long deadline = System.currentTimeMillis() + PATIENCE.toMillis();
        while (System.currentTimeMillis() < deadline) {
            long backlog = bench.admin()
                    .subscription(name, "delaywheel-intake")
                    .required("msgBacklog")
                    .asLong();
            if (backlog <= most) {
                return backlog;
            }
            Processes.sleep(200);
        }
        throw new IllegalStateException("Intake has not caught up with " + name + " in " + PATIENCE + ".");
    }

    void requireStored(int count) {
        long stored = database.rows(bench.contender().table());
        if (stored != count) {
            throw new IllegalStateException(stored + " messages are stored, not " + count + ".");
        }
    }

    @Override
    public void close() {
        try (database) {
            app.close();
        }
    }
}
