package io.delaywheel.camel;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.Scheduler;
import io.delaywheel.TagCancellation;
import io.delaywheel.camel.internal.WheelCommand;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.RuntimeCamelException;
import org.jspecify.annotations.Nullable;

/**
 * Takes an application's calls through the endpoint {@code delay:*}, where Camel's notifiers, tracing and interceptors
 * see them. While Camel is not running, the producer's command is run directly.
 *
 * <p>It is thread-safe. Each call stays on the caller's thread, keeps the promises of the {@link Scheduler} method of
 * its name, and throws that method's exceptions unwrapped.
 */
public final class DelayGateway implements AutoCloseable {

    private final Scheduler scheduler;
    private volatile @Nullable CamelContext context;
    private volatile @Nullable Attachment attachment;

    private record Attachment(ProducerTemplate template, Endpoint endpoint) {}

    /** @param scheduler the one that the context's {@code delay} component uses */
    public DelayGateway(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Sends through this context from now on, whenever it is running. */
    public synchronized void attach(CamelContext camelContext) {
        close();
        context = camelContext;
    }

    /** The wheel itself, for reads. */
    public Scheduler scheduler() {
        return scheduler;
    }

    public Receipt schedule(DelayedMessage message) {
        return run(message, WheelCommand.send(message));
    }

    /** As {@link #schedule}, committed on a connection of its own. */
    public Receipt scheduleIndependently(DelayedMessage message) {
        return run(message, new WheelCommand<>(wheel -> wheel.independent().schedule(message)));
    }

    public List<Receipt> scheduleAll(List<DelayedMessage> messages) {
        return run(messages, new WheelCommand<>(wheel -> wheel.scheduleAll(messages)));
    }

    public CancelOutcome cancel(DelayId id) {
        return run(id, WheelCommand.cancel(id));
    }

    public CancelOutcome cancel(String name) {
        return run(name, WheelCommand.cancel(name));
    }

    public TagCancellation cancelTag(String tag) {
        return run(tag, new WheelCommand<>(wheel -> wheel.cancelTag(tag)));
    }

    public RescheduleOutcome reschedule(DelayId id, Due due, @Nullable Payload payload) {
        return run(id, WheelCommand.reschedule(id, due, payload));
    }

    public RescheduleOutcome reschedule(String name, Due due, @Nullable Payload payload) {
        return run(name, WheelCommand.reschedule(name, due, payload));
    }

    private <T> T run(Object body, WheelCommand<T> command) {
        CamelContext camel = context;
        if (camel == null || !camel.isStarted()) {
            return command.run(scheduler);
        }
        try {
            return send(camel, body, command);
        } catch (RuntimeException e) {
            if (command.hasBegun() || (camel.isStarted() && context != null)) {
                throw e;
            }
            return command.run(scheduler); // Camel stopped in between, and refused the exchange
        }
    }

    private <T> T send(CamelContext camel, Object body, WheelCommand<T> command) {
        Attachment current = attachment;
        if (current == null) {
            current = connect(camel);
        }
        Exchange exchange = current.endpoint().createExchange();
        exchange.getIn().setBody(body);
        exchange.setProperty(WheelCommand.PROPERTY, command);
        current.template().send(current.endpoint(), exchange);
        Exception failure = exchange.getException();
        if (failure != null) {
            // Camel wraps an Error, which the caller is to get as it was.
            if (failure instanceof RuntimeCamelException && failure.getCause() instanceof Error error) {
                throw error;
            }
            throw failure instanceof RuntimeException original ? original : new RuntimeCamelException(failure);
        }
        T result = command.result();
        if (result == null) {
            throw new IllegalStateException("A Camel interceptor kept the exchange from " + DelayEndpoint.ANY_URI
                    + ", so nothing was stored. Let it pass, on the caller's thread.");
        }
        return result;
    }

    private synchronized Attachment connect(CamelContext camel) {
        Attachment current = attachment;
        if (current == null) {
            Endpoint endpoint = camel.getEndpoint(DelayEndpoint.ANY_URI);
            current = new Attachment(camel.createProducerTemplate(), endpoint);
            attachment = current;
        }
        return current;
    }

    /** Lets go of Camel. Later calls go to the wheel directly. */
    @Override
    public synchronized void close() {
        context = null;
        Attachment current = attachment;
        attachment = null;
        if (current != null) {
            current.template().stop();
        }
    }
}
