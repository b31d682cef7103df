package io.delaywheel.spring.autoconfigure;

import io.delaywheel.Destination;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spring.DestinationDownEvent;
import io.delaywheel.spring.DestinationUpEvent;
import io.delaywheel.spring.MessageExpiredEvent;
import io.delaywheel.spring.MessageParkedEvent;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationEventPublisher;

/**
 * Passes what the engine does to every {@link DeliveryListener} bean, and publishes the application events. The beans
 * are looked up once all singletons exist, so that a listener may itself depend on the wheel.
 */
final class DeliveryListeners implements SmartInitializingSingleton {

    private static final Logger log = LoggerFactory.getLogger(DeliveryListeners.class);

    private final ObjectProvider<DeliveryListener> beans;
    private final ApplicationEventPublisher events;
    private volatile List<DeliveryListener> listeners = List.of();

    DeliveryListeners(ObjectProvider<DeliveryListener> beans, ApplicationEventPublisher events) {
        this.beans = beans;
        this.events = events;
    }

    @Override
    public void afterSingletonsInstantiated() {
        listeners =
                Stream.concat(beans.orderedStream(), Stream.of(new Events())).toList();
    }

    DeliveryListener forwarder() {
        return new Forwarder();
    }

    private void each(Consumer<DeliveryListener> event) {
        for (DeliveryListener listener : listeners) {
            try {
                event.accept(listener);
            } catch (RuntimeException e) {
                log.warn(
                        "The listener {} failed. Delivery carries on.",
                        listener.getClass().getName(),
                        e);
            }
        }
    }

    private final class Events implements DeliveryListener {
        @Override
        public void expired(Delivery message, Duration lateness) {
            events.publishEvent(new MessageExpiredEvent(message, lateness));
        }

        @Override
        public void parked(Delivery message, String reason) {
            events.publishEvent(new MessageParkedEvent(message, reason));
        }

        @Override
        public void destinationDown(Destination to, String reason) {
            events.publishEvent(new DestinationDownEvent(to, reason));
        }

        @Override
        public void destinationUp(Destination to) {
            events.publishEvent(new DestinationUpEvent(to));
        }
    }

    private final class Forwarder implements DeliveryListener {
        @Override
        public void scheduled(Destination to, int count) {
            each(listener -> listener.scheduled(to, count));
        }

        @Override
        public void cancelled(int count) {
            each(listener -> listener.cancelled(count));
        }

        @Override
        public void delivered(Delivery message, Duration lateness) {
            each(listener -> listener.delivered(message, lateness));
        }

        @Override
        public void expired(Delivery message, Duration lateness) {
            each(listener -> listener.expired(message, lateness));
        }

        @Override
        public void parked(Delivery message, String reason) {
            each(listener -> listener.parked(message, reason));
        }

        @Override
        public void failed(Delivery message, String reason) {
            each(listener -> listener.failed(message, reason));
        }

        @Override
        public void destinationDown(Destination to, String reason) {
            each(listener -> listener.destinationDown(to, reason));
        }

        @Override
        public void destinationUp(Destination to) {
            each(listener -> listener.destinationUp(to));
        }
    }
}
