package io.delaywheel.camel.internal;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.Scheduler;
import io.delaywheel.camel.DelayGateway;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One write to the wheel, checked and ready to run. Routes and {@link DelayGateway} both end in one. */
public final class WheelCommand<T> {

    /** The exchange property in which {@link DelayGateway} hands a command to the producer. */
    public static final String PROPERTY = "CamelDelayCommand";

    private final Function<Scheduler, T> write;
    private boolean begun;
    private @Nullable T result;

    public WheelCommand(Function<Scheduler, T> write) {
        this.write = write;
    }

    public static WheelCommand<Receipt> send(DelayedMessage message) {
        return new WheelCommand<>(scheduler -> scheduler.schedule(message));
    }

    /** The target is a {@link DelayId} or a name. */
    public static WheelCommand<CancelOutcome> cancel(Object target) {
        return new WheelCommand<>(
                scheduler -> target instanceof DelayId id ? scheduler.cancel(id) : scheduler.cancel((String) target));
    }

    /** The target is a {@link DelayId} or a name. */
    public static WheelCommand<RescheduleOutcome> reschedule(Object target, Due due, @Nullable Payload payload) {
        return new WheelCommand<>(scheduler -> target instanceof DelayId id
                ? scheduler.reschedule(id, due, payload)
                : scheduler.reschedule((String) target, due, payload));
    }

    /** This command, and a step that sees its answer. */
    WheelCommand<T> then(BiConsumer<Scheduler, T> step) {
        return new WheelCommand<>(scheduler -> {
            T answer = write.apply(scheduler);
            step.accept(scheduler, answer);
            return answer;
        });
    }

    public T run(Scheduler scheduler) {
        begun = true;
        T answer = write.apply(scheduler);
        result = answer;
        return answer;
    }

    public boolean hasBegun() {
        return begun;
    }

    /** The answer, or null unless the command has succeeded. */
    public @Nullable T result() {
        return result;
    }
}
