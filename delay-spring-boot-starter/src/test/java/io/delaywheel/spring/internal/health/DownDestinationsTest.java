package io.delaywheel.spring.internal.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Destination;
import io.delaywheel.Metadata;
import io.delaywheel.Operations;
import io.delaywheel.Payload;
import io.delaywheel.WheelStatus;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DownDestinationsTest {

    private static final Destination ORDERS = Destination.of("orders");

    private final DownDestinations destinations = new DownDestinations();

    @Test
    void aDestinationStaysDownWhileItsOtherShardsDeliver() {
        destinations.destinationDown(ORDERS, "One shard is blocked");

        destinations.delivered(
                new Delivery(null, ORDERS, Instant.EPOCH, null, null, Payload.delete(), Metadata.NONE, false, null),
                Duration.ZERO);

        assertThat(down()).isEqualTo(Map.of(ORDERS, "One shard is blocked"));
    }

    @Test
    void aDestinationIsUpWhenTheEngineSaysSo() {
        destinations.destinationDown(ORDERS, "One shard is blocked");

        destinations.destinationUp(ORDERS);

        assertThat(down()).isEmpty();
    }

    private Map<Destination, String> down() {
        var waiting = new WheelStatus.DestinationStatus(ORDERS, Operations.Flow.FREE, true, null, null);
        return destinations
                .beside(() -> new WheelStatus(Instant.EPOCH, List.of(), null, List.of(waiting), null, 64, List.of()))
                .down();
    }
}
