package io.delaywheel.spring.internal.callbacks;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.History;
import io.delaywheel.MessageQuery;
import io.delaywheel.Page;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import io.delaywheel.pulsar.internal.payload.MessageProperties;
import io.delaywheel.pulsar.payload.KeptOnRetry;
import io.delaywheel.spring.SchedulerInterceptor;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.function.SingletonSupplier;

/**
 * Shows the writes to a wheel to each {@link SchedulerInterceptor}. The properties of {@link KeptOnRetry} are the
 * wheel's own, so they are neither taken from a caller nor shown to one.
 */
public final class InterceptedScheduler implements Scheduler, SmartInitializingSingleton {

    private static final Logger log = LoggerFactory.getLogger(InterceptedScheduler.class);

    private final Scheduler wheel;
    private final Supplier<List<SchedulerInterceptor>> interceptors;

    /** @param interceptors remembers its answer, and is asked late, so that an interceptor may depend on the wheel */
    public InterceptedScheduler(Scheduler wheel, Supplier<List<SchedulerInterceptor>> interceptors) {
        this.wheel = wheel;
        this.interceptors = interceptors;
    }

    /** Beans can no longer be looked up once the context is closing. */
    @Override
    public void afterSingletonsInstantiated() {
        log.debug("Interceptors: {}", interceptors.get());
    }

    @Override
    public Receipt schedule(DelayedMessage message) {
        return around(() -> sendOne(message));
    }

    private Receipt sendOne(DelayedMessage message) {
        DelayedMessage complete = complete(message);
        return report(wheel.schedule(complete), (interceptor, receipt) -> interceptor.scheduled(complete, receipt));
    }

    @Override
    public List<Receipt> scheduleAll(List<DelayedMessage> messages) {
        return around(() -> sendAll(messages));
    }

    private List<Receipt> sendAll(List<DelayedMessage> messages) {
        List<DelayedMessage> complete = messages.stream().map(this::complete).toList();
        return report(wheel.scheduleAll(complete), (interceptor, receipts) -> {
            for (int i = 0; i < receipts.size(); i++) {
                interceptor.scheduled(complete.get(i), receipts.get(i));
            }
        });
    }

    /** The first interceptor is the outermost. */
    private <T> T around(Supplier<T> send) {
        Supplier<T> wrapped = send;
        List<SchedulerInterceptor> all = interceptors.get();
        for (int i = all.size() - 1; i >= 0; i--) {
            SchedulerInterceptor interceptor = all.get(i);
            Supplier<T> inner = wrapped;
            wrapped = () -> interceptor.aroundSend(inner);
        }
        return wrapped.get();
    }

    private DelayedMessage complete(DelayedMessage message) {
        DelayedMessage complete = KeptOnRetry.removeFrom(message);
        for (SchedulerInterceptor interceptor : interceptors.get()) {
            complete = MessageProperties.add(complete, interceptor.propertiesFor(complete));
        }
        return complete;
    }

    private <T> T report(T answer, BiConsumer<SchedulerInterceptor, T> event) {
        for (SchedulerInterceptor interceptor : interceptors.get()) {
            try {
                event.accept(interceptor, answer);
            } catch (RuntimeException e) {
                log.warn(
                        "The interceptor {} failed. The write stands.",
                        interceptor.getClass().getName(),
                        e);
            }
        }
        return answer;
    }

    @Override
    public CancelOutcome cancel(DelayId id) {
        return report(wheel.cancel(id), (interceptor, outcome) -> interceptor.cancelled(id, outcome));
    }

    @Override
    public CancelOutcome cancel(String name) {
        return report(wheel.cancel(name), (interceptor, outcome) -> interceptor.cancelled(name, outcome));
    }

    @Override
    public TagCancellation cancelTag(String tag) {
        return report(wheel.cancelTag(tag), (interceptor, outcome) -> interceptor.cancelledTag(tag, outcome));
    }

    @Override
    public RescheduleOutcome reschedule(DelayId id, Due due, @Nullable Payload payload) {
        RescheduleOutcome answer = wheel.reschedule(id, due, payload);
        reportPayload(answer, () -> find(id), payload);
        return report(answer, (interceptor, outcome) -> interceptor.rescheduled(id, outcome));
    }

    @Override
    public RescheduleOutcome reschedule(String name, Due due, @Nullable Payload payload) {
        RescheduleOutcome answer = wheel.reschedule(name, due, payload);
        reportPayload(answer, () -> find(name), payload);
        return report(answer, (interceptor, outcome) -> interceptor.rescheduled(name, outcome));
    }

    private void reportPayload(
            RescheduleOutcome outcome, Supplier<Optional<StoredMessage>> moved, @Nullable Payload payload) {
        if (payload != null && outcome == RescheduleOutcome.RESCHEDULED) {
            report(
                    SingletonSupplier.of(moved),
                    (interceptor, found) ->
                            found.obtain().ifPresent(message -> interceptor.payloadReplaced(message, payload)));
        }
    }

    @Override
    public Optional<StoredMessage> find(DelayId id) {
        return wheel.find(id).map(InterceptedScheduler::asSent);
    }

    @Override
    public Optional<StoredMessage> find(String name) {
        return wheel.find(name).map(InterceptedScheduler::asSent);
    }

    @Override
    public Optional<Payload> payload(DelayId id) {
        return wheel.payload(id);
    }

    @Override
    public Page listTag(String tag, @Nullable String cursor, int size) {
        Page page = wheel.listTag(tag, cursor, size);
        return new Page(
                page.messages().stream().map(InterceptedScheduler::asSent).toList(), page.next());
    }

    private static StoredMessage asSent(StoredMessage stored) {
        return new StoredMessage(
                stored.id(),
                stored.to(),
                stored.due(),
                stored.state(),
                stored.name(),
                stored.tag(),
                KeptOnRetry.removeFrom(stored.metadata()),
                stored.expires(),
                stored.scheduledAt(),
                stored.payloadSize(),
                stored.parkReason(),
                stored.series());
    }

    @Override
    public History history(MessageQuery query, @Nullable String cursor, int size) {
        return wheel.history(query, cursor, size);
    }

    @Override
    public boolean joinsTransaction() {
        return wheel.joinsTransaction();
    }

    @Override
    public Scheduler independent() {
        return new InterceptedScheduler(wheel.independent(), interceptors);
    }
}
