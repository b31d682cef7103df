package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.CancelOutcome;
import io.delaywheel.Due;
import io.delaywheel.EngineSettings;
import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import io.delaywheel.Receipt;
import io.delaywheel.Repeat;
import io.delaywheel.RescheduleOutcome;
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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded runs of every call on series, with restarts, outages and jumps of the clock. The model of a series is the list of
 * its coming times, and knows nothing of storing ahead.
 */
abstract class SeriesModelCases extends WithSeries {

    private static final long[] PERIODS_MS = {1_000, 7_000, 60_000, 3_600_000};

    private final Map<String, Expected> model = new TreeMap<>();
    private Random random;
    private int payloads;

    private record Time(long nominalMs, long dueMs) {}

    private static final class Expected {
        final IfMissed ifMissed;
        final List<Time> coming = new ArrayList<>();
        Repeat repeat;
        long periodMs;
        long lastListedMs;
        long passedMs;
        String text;
        boolean paused;

        Expected(IfMissed ifMissed) {
            this.ifMissed = ifMissed;
        }

        /** The old rule keeps its times up to now, and none comes twice. */
        void follow(long firstMs, long period, long nowMs) {
            while (repeat != null && lastListedMs <= nowMs) {
                time(coming.size());
            }
            coming.removeIf(time -> time.nominalMs() > nowMs);
            repeat = Repeat.every(Duration.ofMillis(period), Instant.ofEpochMilli(firstMs))
                    .ifMissed(ifMissed);
            periodMs = period;
            lastListedMs = firstMs - period + (Math.max(passedMs, firstMs - 1) - firstMs + period) / period * period;
        }

        Time time(int index) {
            while (coming.size() <= index) {
                lastListedMs += periodMs;
                coming.add(new Time(lastListedMs, lastListedMs));
            }
            return coming.get(index);
        }

        void useUp() {
            passedMs = time(0).nominalMs();
            coming.remove(0);
        }

        /** Uses up the times that are due, and gives those that leave. */
        List<String> release(long nowMs) {
            List<String> due = new ArrayList<>();
            for (; time(0).dueMs() <= nowMs; useUp()) {
                long gapMs = time(1).dueMs() - time(0).dueMs();
                long lateMs = nowMs - time(0).dueMs();
                if (ifMissed == IfMissed.ALL
                        || (ifMissed == IfMissed.LATEST ? lateMs < gapMs : lateMs <= Math.min(60_000, gapMs / 2))) {
                    due.add(text + " " + time(0).nominalMs() + " " + time(0).dueMs());
                }
            }
            return due;
        }

        void passMissed(long nowMs) {
            while (ifMissed == IfMissed.LATEST
                    ? time(1).dueMs() <= nowMs
                    : ifMissed == IfMissed.SKIP && time(0).dueMs() < nowMs) {
                useUp();
            }
        }

        void move(long dueMs) {
            coming.set(0, new Time(time(0).nominalMs(), dueMs));
            while (time(1).dueMs() <= dueMs) {
                coming.remove(1);
            }
        }
    }

    SeriesModelCases(TestDatabase database) {
        super(database);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    @Tag("ci")
    void agreesWithTheModel(long seed) {
        random = new Random(seed + 100L * database.name().length());
        for (int i = 0; i < (database == TestDatabase.H2 ? 600 : 120); i++) {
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
        Expected series = new Expected(List.of(IfMissed.values()).get(random.nextInt(3)));
        series.text = "m" + payloads++;
        newRule(series);
        model.put(name, series);
        assertThat(send(name, series).outcome()).isEqualTo(Receipt.Outcome.CREATED);
    }

    private void newRule(Expected series) {
        series.follow(
                clock.millis() + random.nextInt(1, 20_000),
                PERIODS_MS[random.nextInt(PERIODS_MS.length)],
                clock.millis());
    }

    private Receipt send(String name, Expected series) {
        return send(series(series.text, series.repeat).name(name).tag("t").ifPending(IfPending.REPLACE));
    }

    private void act(String name, Expected series) {
        switch (random.nextInt(22)) {
            case 0 -> {
                assertThat(scheduler.cancel(name)).isEqualTo(CancelOutcome.CANCELLED);
                model.remove(name);
            }
            case 1 -> assertThat(send(name, series).outcome()).isEqualTo(Receipt.Outcome.KEPT);
            case 2, 3, 16, 17 -> replace(name, series);
            case 4, 5, 6 -> switchPause(name, series);
            case 7 -> skipOrMove(name, series);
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
                pass(Duration.ofMillis(
                        Math.min(60_000, Math.max(0, series.time(0).dueMs() - clock.millis() - random.nextInt(2)))));
            default -> pass(Duration.ofMillis(random.nextInt(1 << random.nextInt(8, 17))));
        }
    }

    /** An occurrence that is stored and due keeps its payload and its expiry, which the model leaves to other tests. */
    private void replace(String name, Expected series) {
        boolean noneWaits = series.paused || series.time(0).dueMs() > clock.millis();
        boolean moved = series.time(0).dueMs() != series.time(0).nominalMs();
        if (!moved && (noneWaits || series.ifMissed == IfMissed.ALL) && random.nextBoolean()) {
            newRule(series);
        } else if (noneWaits) {
            series.text = "m" + payloads++;
        } else {
            return;
        }
        assertThat(send(name, series).outcome()).isEqualTo(Receipt.Outcome.REPLACED);
    }

    private void skipOrMove(String name, Expected series) {
        if (series.time(0).dueMs() != series.time(0).nominalMs()) {
            return;
        }
        series.passMissed(clock.millis());
        if (random.nextBoolean()) {
            assertThat(engine.series().skipNext(name)).isEqualTo(SeriesOutcome.DONE);
            series.useUp();
        } else {
            series.move(clock.millis() + random.nextInt(1, 30_000));
            assertThat(scheduler.reschedule(
                            name, Due.at(Instant.ofEpochMilli(series.time(0).dueMs())), null))
                    .isEqualTo(RescheduleOutcome.RESCHEDULED);
        }
    }

    private void switchPause(String name, Expected series) {
        assertThat(
                        series.paused
                                ? engine.series().resume(name)
                                : engine.series().pause(name))
                .isEqualTo(SeriesOutcome.DONE);
        if (series.paused && series.ifMissed == IfMissed.SKIP) {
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
                                one -> Outbox.text(one) + " " + nominal(one).toEpochMilli() + " "
                                        + one.due().toEpochMilli(),
                                Collectors.toList())));
        assertThat(got).as("at %s", clock.millis()).isEqualTo(wanted);
        outbox.published.clear();
    }
}
