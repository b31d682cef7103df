package io.delaywheel.spring.internal.health;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.Destination;
import io.delaywheel.WheelStatus;
import io.delaywheel.internal.Text;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The destinations that this instance cannot publish to, each with its reason. */
public final class DownDestinations implements DeliveryListener {

    private final Map<Destination, String> reasons = new ConcurrentHashMap<>();

    /** One failing key does not take its destination down, yet explains why it is late. */
    private final Cache<Destination, String> failures = Caffeine.newBuilder()
            .maximumSize(1_000)
            .expireAfterWrite(Duration.ofMinutes(2))
            .executor(Runnable::run)
            .build();

    /** A status, and the destinations that were down when it was read. */
    record StatusReading(WheelStatus status, Map<Destination, String> down) {}

    @Override
    public void destinationDown(Destination to, String reason) {
        reasons.put(to, Text.oneLine(reason));
    }

    @Override
    public void destinationUp(Destination to) {
        reasons.remove(to);
    }

    @Override
    public void failed(Delivery message, String reason) {
        failures.put(message.to(), reason);
    }

    public int count() {
        return reasons.size();
    }

    /** Why a publish last failed, if one did lately. */
    Optional<String> recentFailure(Destination to) {
        return Optional.ofNullable(failures.getIfPresent(to)).map(Text::oneLine);
    }

    /** Forgets the destinations with nothing left to send: nobody tries them any more, so none would come up. */
    StatusReading beside(Supplier<WheelStatus> read) {
        Map<Destination, String> idle = new HashMap<>(reasons);
        WheelStatus status = read.get();
        status.destinations().stream()
                .filter(WheelStatus.DestinationStatus::imminent)
                .forEach(destination -> idle.remove(destination.to()));
        idle.forEach(reasons::remove);
        return new StatusReading(status, Map.copyOf(reasons));
    }
}
