package io.delaywheel.spring.internal.metrics;

import io.delaywheel.Inspection.Accuracy;
import io.delaywheel.Operations.Flow;
import io.delaywheel.WheelStatus.LevelStatus;
import io.delaywheel.internal.Text;
import io.delaywheel.spring.internal.health.Diagnosis;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * The gauges. A thread of their own reads the status, so a scrape never waits for the database. They show NaN while
 * there is no recent reading. With several wheels they show the sum, or the worst, of those that can be read.
 */
public final class StatusGauges implements SmartLifecycle {

    private static final Logger log = LoggerFactory.getLogger(StatusGauges.class);

    /** A reading stands in for this many that are held up, and at least for this long. */
    private static final int MISSED_READINGS = 3;

    private static final Duration LEAST_LIFE = Duration.ofSeconds(10);

    private final Supplier<List<Diagnosis>> diagnostics;
    private final MeterRegistry registry;
    private final Duration refresh;
    private volatile @Nullable GaugeReading latest;
    private volatile @Nullable ScheduledExecutorService reader;

    private record GaugeReading(List<Diagnosis> wheels, long goodUntilNs) {}

    public StatusGauges(
            Supplier<List<Diagnosis>> diagnostics,
            IntSupplier destinationsDown,
            MeterRegistry registry,
            Duration refresh) {
        this.diagnostics = diagnostics;
        this.registry = registry;
        this.refresh = refresh;
        LevelStatus.NAMES.forEach(name -> level(name, LevelStatus.NAMES.indexOf(name)));
        overdue("free", Flow.FREE::equals);
        overdue("paced", flow -> !flow.paused() && flow.perSecond() != null);
        overdue("paused", Flow::paused);
        gauge("delay.parked.waiting", "Parked messages; an estimate where delay.parked.estimated is 1", one ->
                (double) one.status().parked().value());
        flag(
                "delay.parked.estimated",
                "1 if delay.parked.waiting comes from the database's statistics, 0 if it was counted",
                one -> one.status().parked().accuracy() == Accuracy.EXACT ? 0 : 1);
        gauge(
                "delay.shards.owned",
                "Shards that this instance owns",
                one -> one.status().ownShards());
        gauge(
                "delay.shards.unowned",
                "Shards with no living owner",
                one -> one.status().unownedShards());
        Gauge.builder("delay.destinations.down", () -> value(unused -> destinationsDown.getAsInt()))
                .description("Destinations that this instance cannot publish to")
                .register(registry);
        gauge("delay.series", "Series; an estimate above 10,000", one ->
                (double) one.status().series().stored().value());
        gauge("delay.series.behind", "Series that owe an occurrence, counted up to 10,001", one ->
                (double) one.status().series().behind().value());
    }

    private void level(String name, int index) {
        Function<Diagnosis, LevelStatus> level = one -> one.status().levels().get(index);
        gauge(
                "delay.pending",
                "Messages on a level; an estimate where delay.pending.estimated is 1",
                one -> (double) level.apply(one).pending().value(),
                "level",
                name);
        flag(
                "delay.pending.estimated",
                "1 if delay.pending comes from the database's statistics, 0 if it was counted",
                one -> level.apply(one).pending().accuracy() == Accuracy.EXACT ? 0 : 1,
                "level",
                name);
    }

    private void overdue(String name, Predicate<Flow> flow) {
        TimeGauge.builder(
                        "delay.overdue.age",
                        () -> value(worst(
                                one -> (double) one.status().overdueAge(flow).toMillis())),
                        TimeUnit.MILLISECONDS)
                .description("How late the oldest overdue message is")
                .tag("flow", name)
                .register(registry);
    }

    private void gauge(String name, String description, ToDoubleFunction<Diagnosis> value, String... tags) {
        register(name, description, wheels -> wheels.stream().mapToDouble(value).sum(), tags);
    }

    private void flag(String name, String description, ToDoubleFunction<Diagnosis> value, String... tags) {
        register(name, description, worst(value), tags);
    }

    private void register(String name, String description, ToDoubleFunction<List<Diagnosis>> value, String... tags) {
        Gauge.builder(name, () -> value(value))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private static ToDoubleFunction<List<Diagnosis>> worst(ToDoubleFunction<Diagnosis> value) {
        return wheels -> wheels.stream().mapToDouble(value).max().orElse(0);
    }

    private double value(ToDoubleFunction<List<Diagnosis>> value) {
        GaugeReading reading = latest;
        return reading == null || reading.wheels().isEmpty() || System.nanoTime() - reading.goodUntilNs() > 0
                ? Double.NaN
                : value.applyAsDouble(reading.wheels());
    }

    private void read() {
        try {
            long lifeNs = Math.max(refresh.toNanos() * MISSED_READINGS, LEAST_LIFE.toNanos());
            latest = new GaugeReading(diagnostics.get(), System.nanoTime() + lifeNs);
        } catch (RuntimeException e) {
            if (latest != null && reader != null) {
                log.warn("The delay gauges have no value until the status can be read again: {}", Text.reason(e));
            }
            latest = null;
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // read() lets no exception out
    public void start() {
        CustomizableThreadFactory threads = new CustomizableThreadFactory("delay-gauges-");
        threads.setDaemon(true);
        ScheduledExecutorService started = Executors.newSingleThreadScheduledExecutor(threads);
        reader = started;
        // The pause lets an engine that starts at the same time take its shards first.
        started.scheduleWithFixedDelay(
                this::read, Math.min(1_000, refresh.toMillis()), refresh.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** It does not interrupt a reading, because that would close the file of an embedded database. */
    @Override
    public void stop() {
        ScheduledExecutorService stopping = reader;
        reader = null;
        if (stopping != null) {
            stopping.shutdown();
            try {
                if (!stopping.awaitTermination(5, TimeUnit.SECONDS)) {
                    log.debug("The last reading of the status is still waiting for the database");
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public boolean isRunning() {
        return reader != null;
    }
}
