package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Cancels;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.Vendor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Wheels with messages pending over a year. Loading is slow, so scenarios share them, and a small one is grown. */
final class Backlogs implements AutoCloseable {

    static final String TOPIC = "backlog";
    static final long YEAR_MILLIS = Duration.ofDays(365).toMillis();

    /** Nothing falls due while the benchmarks run. */
    private static final long GRACE_MILLIS = Duration.ofHours(6).toMillis();

    private static final int STEP = 1_000_000;
    private static final int SAMPLE = 10_000;

    /** A wheel, and the ids of some of its messages in random order. A scenario leaves as many as it found. */
    record Backlog(Database database, List<String> someIds) {}

    private final Bench bench;
    private final TreeMap<Integer, Backlog> bySize = new TreeMap<>();

    Backlogs(Bench bench) {
        this.bench = bench;
    }

    /** A wheel of this size, valid until a larger one is asked for. */
    Backlog of(int size) throws IOException {
        Map.Entry<Integer, Backlog> nearest = bySize.floorEntry(size);
        if (nearest != null && nearest.getKey() == size) {
            return nearest.getValue();
        }
        int from = 0;
        Backlog backlog;
        if (nearest == null || nearest.getKey() == 0) {
            backlog = new Backlog(bench.databases().create(), new ArrayList<>());
        } else {
            from = nearest.getKey();
            backlog = nearest.getValue();
            bySize.remove(from);
        }
        try {
            grow(backlog, from, size);
        } catch (IOException | RuntimeException e) {
            backlog.database().close();
            throw e;
        }
        bySize.put(size, backlog);
        return backlog;
    }

    private void grow(Backlog backlog, int from, int size) throws IOException {
        try (Child<Subject> app = bench.start(backlog.database(), List.of(), List.of())) {
            for (int first = from; first < size; first += STEP) {
                bench.say("loading " + first + " of " + size);
                long due = System.currentTimeMillis() + GRACE_MILLIS;
                Load load = Load.at(TOPIC, Math.min(STEP, size - first), due)
                        .from(first)
                        .spread(YEAR_MILLIS);
                backlog.someIds()
                        .addAll(app.call(new Cancels.SampledLoad(load, Math.max(1, size / SAMPLE)))
                                .ids());
            }
        }
        Collections.shuffle(backlog.someIds(), new Random(size));
        settle(bench, backlog.database());
        long stored = backlog.database().rows(bench.contender().table());
        if (stored != size) {
            throw new IllegalStateException(stored + " messages are stored, not " + size + ".");
        }
    }

    /** A real backlog grows slowly. Does now what the server would else do in the midst of the measurement. */
    static void settle(Bench bench, Database database) {
        if (bench.databases().vendor() == Vendor.POSTGRESQL) {
            database.jdbc().execute("VACUUM (ANALYZE)");
            bench.databases().process().ifPresent(own -> database.jdbc().execute("CHECKPOINT"));
        }
    }

    @Override
    public void close() {
        bySize.values().forEach(backlog -> backlog.database().close());
    }
}
