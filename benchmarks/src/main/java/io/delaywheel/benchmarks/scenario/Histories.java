package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.HistoryLookUps;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.rig.Database;
import java.io.IOException;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What history costs a drain, and how fast it answers. */
final class Histories {

    private static final String ON = "delay.history.retention=7d";
    private static final int AT_ONCE = 100_000;

    private Histories() {}

    static void drainBare(Bench bench) throws IOException {
        drain(bench, Shape.BARE);
    }

    static void drainNamed(Bench bench) throws IOException {
        drain(bench, Shape.NAMED);
    }

    private static void drain(Bench bench, Shape shape) throws IOException {
        bench.discardWarm();
        try (Wheel plain = Wheel.start(bench);
                Wheel recording = Wheel.start(bench, ON)) {
            Drain.compare(
                    bench,
                    new Drain(bench, plain, bench::newTopic, shape, Pending.BASE),
                    new Drain(bench, recording, bench::newTopic, shape, ""));
            long endings = recording.database().rows("delay_ending");
            if (endings < (long) bench.runs() * Drain.messages(bench)) {
                throw new IllegalStateException("History has only " + endings + " endings.");
            }
        }
    }

    static void lookUp(Bench bench) throws IOException {
        bench.discardWarm();
        int endings = bench.scaled(100, 1) * AT_ONCE;
        try (Wheel wheel = Wheel.start(bench, ON)) {
            fill(wheel.database(), endings);
            Database.Size size = wheel.database().size();
            bench.record("endings", endings);
            bench.record("bytes_per_ending", (double) (size.tables() + size.indexes()) / endings);
            wheel.call(new HistoryLookUps(HistoryLookUps.By.ID, endings, 50, -1));
            for (int run = 0; run < bench.runs(); run++) {
                for (HistoryLookUps.By by : HistoryLookUps.By.values()) {
                    bench.record(
                            "slowest_by_" + by.name().toLowerCase(Locale.ROOT) + "_ms",
                            wheel.call(new HistoryLookUps(by, endings, 200, run)));
                }
            }
        }
    }

    /** The endings of a tag lie far apart, as a customer's do. */
    private static void fill(Database database, int endings) {
        boolean postgres = database.url().startsWith("jdbc:postgresql");
        String id = postgres ? "lpad(to_hex(n), 32, '0')::uuid" : "UNHEX(LPAD(HEX(n), 32, '0'))";
        String key = postgres ? "convert_to(n::text, 'UTF8')" : "n";
        String digits = IntStream.range(0, 10)
                .mapToObj(digit -> "SELECT " + digit + " AS d")
                .collect(Collectors.joining(" UNION ALL ", "(", ")"));
        long firstMs = System.currentTimeMillis() - endings;
        for (int start = 0; start < endings; start += AT_ONCE) {
            database.jdbc()
                    .update("""
                    INSERT INTO delay_ending (ended, id, destination, due, fate, attempted, name, tag, message_key, broker_id)
                    SELECT %1$s + n, %2$s, 1, %1$s + n, 0, 0, CONCAT('timeout:', n), CONCAT('customer:', MOD(n, %3$s)), %4$s, CONCAT('12345:', n, ':-1')
                    FROM (SELECT %5$s + a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d AS n FROM %6$s a, %6$s b, %6$s c, %6$s e, %6$s f) numbers
                    ORDER BY n""".formatted(firstMs, id, endings / HistoryLookUps.ENDINGS_PER_TAG, key, start, digits));
        }
    }
}
