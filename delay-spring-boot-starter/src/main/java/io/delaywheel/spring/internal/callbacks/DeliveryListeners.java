package io.delaywheel.spring.internal.callbacks;

import io.delaywheel.Destination;
import io.delaywheel.internal.ListenerGroup;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spring.DestinationDownEvent;
import io.delaywheel.spring.DestinationUpEvent;
import io.delaywheel.spring.MessageExpiredEvent;
import io.delaywheel.spring.MessageParkedEvent;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationEventPublisher;

/**
 * Passes what the engine does to every {@link DeliveryListener} bean, and publishes the application events. The beans
 * are looked up once all singletons exist, so that a listener may itself depend on the wheel.
 */
public final class DeliveryListeners implements SmartInitializingSingleton {

    private final ObjectProvider<DeliveryListener> beans;
    private final ApplicationEventPublisher events;
    private final CompletableFuture<List<DeliveryListener>> listeners = new CompletableFuture<>();

    public DeliveryListeners(ObjectProvider<DeliveryListener> beans, ApplicationEventPublisher events) {
        this.beans = beans;
        this.events = events;
    }

    @Override
    public void afterSingletonsInstantiated() {
        listeners.complete(Stream.concat(beans.orderedStream(), Stream.of(new Events(null)))
                .toList());
    }

    public DeliveryListener forwarder() {
        return new ListenerGroup(listeners);
    }

    private final class Events implements DeliveryListener {
        private final @Nullable String wheel;

        Events(@Nullable String wheel) {
            this.wheel = wheel;
        }

        @Override
        public DeliveryListener forWheel(String name) {
            return new Events(name);
        }

        @Override
        public void expired(Delivery message, Duration lateness) {
            events.publishEvent(new MessageExpiredEvent(message, lateness, wheel));
        }

        @Override
        public void parked(Delivery message, String reason) {
            events.publishEvent(new MessageParkedEvent(message, reason, wheel));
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
}
