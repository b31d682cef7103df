package io.delaywheel.benchmarks.scenario;

import static java.util.Objects.requireNonNull;

import io.delaywheel.benchmarks.app.Parallel;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TableView;

/** Look-ups in a table and in Pulsar's {@code TableView}, by turns: from memory on one thread, and fresh on many. */
final class TableLookUps {

    private static final int THREADS = 32;
    private static final int PASSES = 100;
    private static final long FRESH_NANOS = Duration.ofSeconds(2).toNanos();

    private TableLookUps() {}

    static void run(Bench bench, CompactedConsumerTemplate template, String topic, Map<String, String> expected)
            throws IOException {
        List<String> shuffled = new ArrayList<>(expected.keySet());
        Collections.shuffle(shuffled, new Random(1));
        String[] keys = shuffled.toArray(String[]::new);
        try (CompactedTable<String> table = template.table(topic, Schema.STRING);
                TableView<String> view =
                        bench.client().newTableView(Schema.STRING).topic(topic).create()) {
            Map<String, DoubleSupplier> rates = new LinkedHashMap<>();
            rates.put("peek_per_second", () -> rate(keys, () -> peekAll(table, keys)));
            rates.put("table_view_get_per_second", () -> rate(keys, () -> getAll(view, keys)));
            rates.put(
                    "get_per_second",
                    () -> freshRate(keys, key -> table.get(key).isPresent()));
            rates.put(
                    "refresh_and_get_per_second",
                    () -> freshRate(keys, key -> {
                        view.refreshAsync().join();
                        return view.get(key) != null;
                    }));
            List<String> order = new ArrayList<>(rates.keySet());
            for (int run = -3; run < 3 * bench.runs(); run++) {
                System.gc();
                for (String metric : order) {
                    double rate = requireNonNull(rates.get(metric)).getAsDouble();
                    if (run >= 0) {
                        bench.record(metric, rate);
                    }
                }
                Collections.reverse(order);
            }
        }
    }

    private static int peekAll(CompactedTable<String> table, String[] keys) {
        int found = 0;
        for (String key : keys) {
            found += table.peek(key).isPresent() ? 1 : 0;
        }
        return found;
    }

    private static int getAll(TableView<String> view, String[] keys) {
        int found = 0;
        for (String key : keys) {
            found += view.get(key) != null ? 1 : 0;
        }
        return found;
    }

    private static double rate(String[] keys, IntSupplier pass) {
        long start = System.nanoTime();
        for (int i = 0; i < PASSES; i++) {
            if (pass.getAsInt() != keys.length) {
                throw new IllegalStateException("A key is missing.");
            }
        }
        return PASSES * 1e9 * keys.length / (System.nanoTime() - start);
    }

    private static double freshRate(String[] keys, Predicate<String> finds) {
        AtomicInteger calls = new AtomicInteger();
        long start = System.nanoTime();
        try {
            Parallel.run(THREADS, THREADS, thread -> {
                while (System.nanoTime() - start < FRESH_NANOS) {
                    if (!finds.test(keys[calls.getAndIncrement() % keys.length])) {
                        throw new IllegalStateException("A key is missing.");
                    }
                }
            });
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }

        return calls.get() * 1e9 / (System.nanoTime() - start);
    }
}
