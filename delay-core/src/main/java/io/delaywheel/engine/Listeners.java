package io.delaywheel.engine;

import io.delaywheel.Destination;
import io.delaywheel.internal.Text;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what an operator must know, then passes each event to every listener, whatever the others throw. */
final class Listeners implements DeliveryListener {

    private static final Logger log = LoggerFactory.getLogger(Engine.class);

    private final List<DeliveryListener> listeners;

    Listeners(List<DeliveryListener> listeners) {
        this.listeners = List.copyOf(listeners);
    }

    @Override
    public void scheduled(Destination to, int count) {
        tell(listener -> listener.scheduled(to, count));
    }

    @Override
    public void cancelled(int count) {
        tell(listener -> listener.cancelled(count));
    }

    @Override
    public void delivered(Delivery message, Duration lateness) {
        tell(listener -> listener.delivered(message, lateness));
    }

    @Override
    public void expired(Delivery message, Duration lateness) {
        log.debug("Message {} for {} expired, {} late", Text.quote(message.id()), message.to(), lateness);
        tell(listener -> listener.expired(message, lateness));
    }

    @Override
    public void parked(Delivery message, String reason) {
        log.error(
                "Message {} for {} is parked until it is retried or discarded: {}",
                Text.quote(message.id()),
                message.to(),
                Text.oneLine(reason));
        tell(listener -> listener.parked(message, reason));
    }

    @Override
    public void failed(Delivery message, String reason) {
        if (log.isDebugEnabled()) {
            log.debug(
                    "Message {} for {} will be retried: {}",
                    Text.quote(message.id()),
                    message.to(),
                    Text.oneLine(reason));
        }
        tell(listener -> listener.failed(message, reason));
    }

    @Override
    public void destinationDown(Destination to, String reason) {
        log.warn("{} is down. Its messages stay stored, and it is retried: {}", to, Text.oneLine(reason));
        tell(listener -> listener.destinationDown(to, reason));
    }

    @Override
    public void destinationUp(Destination to) {
        log.info("{} is up again", to);
        tell(listener -> listener.destinationUp(to));
    }

    private void tell(Consumer<DeliveryListener> event) {
        for (DeliveryListener listener : listeners) {
            try {
                event.accept(listener);
            } catch (RuntimeException | Error e) {
                log.error("The listener {} failed", listener.getClass().getName(), e);
            }
        }
    }
}
