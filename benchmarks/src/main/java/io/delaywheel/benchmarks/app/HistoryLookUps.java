package io.delaywheel.benchmarks.app;

import io.delaywheel.DelayId;
import io.delaywheel.Ending;
import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.spring.DelayTemplate;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** Looks up random endings of those that the scenario has made, and answers with the slowest call's milliseconds. */
public record HistoryLookUps(By by, int endings, int calls, long seed) implements Job<Subject, Double> {

    public static final int ENDINGS_PER_TAG = 20;

    public enum By {
        ID,
        NAME,
        TAG
    }

    @Override
    public Double run(Subject subject) {
        DelayTemplate template = ((DelaywheelSubject) subject).template();
        Random random = new Random(seed);
        long slowestNs = 0;
        for (int call = 0; call < calls; call++) {
            int number = random.nextInt(endings);
            long start = System.nanoTime();
            List<Ending> found =
                    switch (by) {
                        case ID -> template.history(DelayId.of(new UUID(0, number).toString()));
                        case NAME -> template.history("timeout:" + number);
                        case TAG -> template.historyOfTag("customer:" + number % (endings / ENDINGS_PER_TAG));
                    };
            slowestNs = Math.max(slowestNs, System.nanoTime() - start);
            if (found.size() != (by == By.TAG ? ENDINGS_PER_TAG : 1)) {
                throw new IllegalStateException("The look-up of " + number + " by " + by + " found " + found);
            }
        }
        return slowestNs / 1e6;
    }
}
