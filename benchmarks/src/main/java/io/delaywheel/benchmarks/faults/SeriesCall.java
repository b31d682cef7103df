package io.delaywheel.benchmarks.faults;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import io.delaywheel.Payload;
import io.delaywheel.Repeat;
import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.engine.Engine;
import java.time.Duration;
import java.time.Instant;

/** One call on a series. Each has the same effect when it is made twice. Only the checkout can make it. */
record SeriesCall(Verb verb, SeriesPlan plan, int edition) implements Job<Application, String> {

    enum Verb {
        /** With another edition, it replaces the series' message. */
        SEND,
        PAUSE,
        RESUME,
        CANCEL
    }

    @Override
    public String run(Application application) {
        Engine engine = application.engine();
        return String.valueOf(application.<Object>inTransaction(
                plan.index() % application.tenants(), status -> switch (verb) {
                    case SEND -> engine.scheduler().schedule(message()).outcome();
                    case PAUSE -> engine.series().pause(plan.label());
                    case RESUME -> engine.series().resume(plan.label());
                    case CANCEL -> engine.scheduler().cancel(plan.label());
                }));
    }

    private DelayedMessage message() {
        Repeat repeat = Repeat.every(Duration.ofMillis(plan.periodMillis()), Instant.ofEpochMilli(plan.firstMillis()))
                .ifMissed(IfMissed.ALL);
        return DelayedMessage.series(
                        Destination.of(plan.topic()),
                        plan.untilMillis() == null ? repeat : repeat.until(Instant.ofEpochMilli(plan.untilMillis())),
                        Payload.of(Operation.payload(plan.index())))
                .name(plan.label())
                .key(plan.label())
                .property("edition", Integer.toString(edition))
                .ifPending(IfPending.REPLACE)
                .build();
    }
}
