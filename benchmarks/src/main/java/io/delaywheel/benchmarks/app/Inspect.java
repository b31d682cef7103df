package io.delaywheel.benchmarks.app;

import io.delaywheel.Inspection;
import io.delaywheel.benchmarks.rig.Job;
import java.time.Duration;
import java.time.Instant;

/** Makes one call of {@link Inspection}, and answers with the milliseconds that it took. The answer must show messages. */
public record Inspect(Question question) implements Job<Subject, Double> {

    public enum Question {
        STATUS,
        OVERDUE,
        TIMELINE
    }

    @Override
    public Double run(Subject subject) {
        Inspection inspection = ((DelaywheelSubject) subject).bean(Inspection.class);
        long start = System.nanoTime();
        boolean answered =
                switch (question) {
                    case STATUS ->
                        inspection.status().destinations().stream().anyMatch(one -> one.oldestOverdue() != null);
                    case OVERDUE -> inspection.overdue().values().stream().anyMatch(count -> count.value() > 0);
                    case TIMELINE ->
                        inspection.timeline(Instant.now(), Duration.ofDays(1), 31).counts().stream()
                                .anyMatch(count -> count > 0);
                };
        if (!answered) {
            throw new IllegalStateException("The " + question + " did not show the wheel's messages.");
        }
        return (System.nanoTime() - start) / 1e6;
    }
}
