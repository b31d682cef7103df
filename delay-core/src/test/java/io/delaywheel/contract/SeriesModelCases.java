package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.CancelOutcome;
import io.delaywheel.EngineSettings;
import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import io.delaywheel.Receipt;
import io.delaywheel.Repeat;
import io.delaywheel.SeriesOutcome;
import io.delaywheel.TagCancellation;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded runs of every call on series, with restarts, outages and jumps of the clock. The model is a count for each series
 * of the times that it has used up, and knows nothing of storing ahead.
 */
abstract class SeriesModelCases extends WithSeries {

    private static final long[] PERIODS_MS = {1_000, 7_000, 60_000, 3_600_000};

    private final Map<String, Expected> model = new TreeMap<>();
    private Random random;
    private int payloads;

    private static final class Expected {
        final Repeat repeat;
        final long firstMs;
        final long periodMs;
        long used;
        String text;
        boolean paused;

        Expected(long firstMs, long periodMs, IfMissed ifMissed) {
            this.repeat = Repeat.every(Duration.ofMillis(periodMs), Instant.ofEpochMilli(firstMs))
                    .ifMissed(ifMissed);
            this.firstMs = firstMs;
            this.periodMs = periodMs;
        }

        long dueMs(long number) {
            return firstMs + (number - 1) * periodMs;
        }

        /** Uses up the times that are due, and gives those that leave. */
        List<String> release(long nowMs) {
            List<String> due = new ArrayList<>();
            while (dueMs(used + 1) <= nowMs) {
                used++;
                boolean leaves =
                        switch (repeat.ifMissed()) {
                            case ALL -> true;
                            case LATEST -> dueMs(used + 1) > nowMs;
                            case SKIP -> nowMs - dueMs(used) <= Math.min(60_000, periodMs / 2);
                        };
                if (leaves) {
                    due.add(text + " " + used + " " + dueMs(used));
                }
            }
            return due;
        }

        void passMissed(long nowMs) {
            int kept = repeat.ifMissed() == IfMissed.LATEST ? 1 : 0;
            while (repeat.ifMissed() != IfMissed.ALL && dueMs(used + 1 + kept) < nowMs + kept) {
                used++;
            }
        }
    }

    SeriesModelCases(TestDatabase database) {
        super(database);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void agreesWithTheModel(long seed) {
        random = new Random(seed + 100L * database.name().length());
        for (int i = 0; i < (database == TestDatabase.H2 ? 500 : 120); i++) {
            String name = "s" + random.nextInt(4);
            if (model.containsKey(name)) {
                act(name, model.get(name));
            } else {
                start(name);
            }
        }
        assertThat(scheduler.cancelTag("t")).isEqualTo(new TagCancellation(model.size(), 0));
        outbox.down.clear();
        model.clear();
        pass(Duration.ofDays(1));
        assertNoRowsLeft();
    }

    private void start(String name) {
        Expected series = new Expected(
                clock.millis() + random.nextInt(20_000),
                PERIODS_MS[random.nextInt(PERIODS_MS.length)],
                IfMissed.values()[random.nextInt(3)]);
        series.text = "m" + payloads++;
        model.put(name, series);
        assertThat(send(name, series).outcome()).isEqualTo(Receipt.Outcome.CREATED);
    }

    private Receipt send(String name, Expected series) {
        return send(series(series.text, series.repeat).name(name).tag("t").ifPending(IfPending.REPLACE));
    }

    private void act(String name, Expected series) {
        switch (random.nextInt(20)) {
            case 0 -> {
                assertThat(scheduler.cancel(name)).isEqualTo(CancelOutcome.CANCELLED);
                model.remove(name);
            }
            case 1 -> assertThat(send(name, series).outcome()).isEqualTo(Receipt.Outcome.KEPT);
            case 2, 3 -> {
                series.text = "m" + payloads++;
                assertThat(send(name, series).outcome()).isEqualTo(Receipt.Outcome.REPLACED);
            }
            case 4, 5, 6 -> switchPause(name, series);
            case 7 -> {
                engine.series().skipNext(name);
                series.passMissed(clock.millis());
                series.used++;
            }
            case 8 ->
                rolledBack(() -> {
                    engine.series().skipNext(name);
                    scheduler.cancel(name);
                });
            case 9 -> {
                engine.stop();
                use(stepped(pool, settings().batchSize(1 + random.nextInt(40))));
            }
            case 10 -> outbox.down.add(ORDERS);
            case 11, 12 -> {
                outbox.down.clear();
                pass(EngineSettings.DEFAULTS.maxBackoff());
            }
            case 13, 14, 15 ->
                pass(Duration.ofMillis(Math.min(
                        60_000, Math.max(0, series.dueMs(series.used + 1) - clock.millis() - random.nextInt(2)))));
            default -> pass(Duration.ofMillis(random.nextInt(1 << random.nextInt(8, 17))));
        }
    }

    private void switchPause(String name, Expected series) {
        assertThat(
                        series.paused
                                ? engine.series().resume(name)
                                : engine.series().pause(name))
                .isEqualTo(SeriesOutcome.DONE);
        if (series.paused && series.repeat.ifMissed() == IfMissed.SKIP) {
            series.passMissed(clock.millis());
        }
        series.paused = !series.paused;
    }

    private void pass(Duration time) {
        advance(time);
        Map<String, List<String>> wanted = new TreeMap<>();
        model.forEach((name, series) -> {
            List<String> due =
                    series.paused || outbox.down.contains(ORDERS) ? List.of() : series.release(clock.millis());
            if (!due.isEmpty()) {
                wanted.put(name, due);
            }
        });
        Map<String, List<String>> got = outbox.published.stream()
                .collect(Collectors.groupingBy(
                        Delivery::name,
                        Collectors.mapping(
                                one -> Outbox.text(one) + " " + number(one) + " "
                                        + one.due().toEpochMilli(),
                                Collectors.toList())));
        assertThat(got).as("at %s", clock.millis()).isEqualTo(wanted);
        outbox.published.clear();
    }
}
