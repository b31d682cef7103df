package io.delaywheel.benchmarks.app;

import io.delaywheel.DelayId;
import io.delaywheel.Inspection;
import io.delaywheel.MessageQuery;
import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.benchmarks.rig.Processes;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import org.springframework.boot.actuate.health.HealthEndpoint;
import org.springframework.boot.actuate.health.Status;

/** Looks at an application as its monitoring does, without HTTP, and answers with the milliseconds that it took. */
public record Look(At at) implements Job<Subject, Double> {

    public enum At {
        SCRAPE,
        HEALTH,
        TIMELINE,
        SEARCH
    }

    @Override
    public Double run(Subject subject) {
        DelaywheelSubject app = (DelaywheelSubject) subject;
        long start = System.nanoTime();
        boolean answered =
                switch (at) {
                    case SCRAPE ->
                        app.bean(PrometheusMeterRegistry.class).scrape().contains("delay_pending{");
                    case HEALTH ->
                        !app.bean(HealthEndpoint.class)
                                .healthForPath("delay")
                                .getStatus()
                                .equals(Status.DOWN);
                    case TIMELINE ->
                        app.bean(Inspection.class).timeline(Instant.now(), Duration.ofDays(1), 31).counts().stream()
                                .anyMatch(count -> count > 0);
                    case SEARCH ->
                        app.bean(Inspection.class)
                                        .search(MessageQuery.ALL, null, 50)
                                        .messages()
                                        .size()
                                == 50;
                };
        if (!answered) {
            throw new IllegalStateException("The " + at + " did not show the wheel.");
        }
        return (System.nanoTime() - start) / 1e6;
    }

    /** Scrapes and asks for health every 10 s, for as long as the application runs. */
    public record Keep(boolean traced) implements Job<Subject, Boolean> {
        @Override
        public Boolean run(Subject subject) {
            DelaywheelSubject app = (DelaywheelSubject) subject;
            DelayId probe =
                    app.template().send("traced", "probe", Duration.ofDays(1)).id();
            if (traced
                    != app.template()
                            .find(probe)
                            .orElseThrow()
                            .metadata()
                            .properties()
                            .containsKey("traceparent")) {
                throw new IllegalStateException("Tracing should be " + (traced ? "on." : "off."));
            }
            Processes.daemon("monitoring", () -> {
                while (true) {
                    new Look(At.SCRAPE).run(subject);
                    new Look(At.HEALTH).run(subject);
                    Processes.sleep(10_000);
                }
            });
            return true;
        }
    }

    /** Waits for the first reading of the gauges, and answers with the sum of {@code delay.pending}. */
    public record Pending() implements Job<Subject, Double> {
        @Override
        public Double run(Subject subject) {
            PrometheusMeterRegistry meters = ((DelaywheelSubject) subject).bean(PrometheusMeterRegistry.class);
            for (int waits = 0; waits < 600; waits++) {
                double pending = meters.get("delay.pending").gauges().stream()
                        .mapToDouble(Gauge::value)
                        .sum();
                if (!Double.isNaN(pending)) {
                    return pending;
                }
                Processes.sleep(100);
            }
            throw new IllegalStateException("The gauges have no value after a minute.");
        }
    }
}
