package io.delaywheel.delivery;

import io.delaywheel.spi.Delivery;
import io.delaywheel.wheel.Pointer;

/** A message with the pointer that it was claimed by. */
record Claimed(Pointer pointer, Delivery delivery) {

    Claimed with(Delivery.Stamp stamp) {
        Delivery d = delivery;
        return new Claimed(
                pointer,
                new Delivery(d.id(), d.to(), d.due(), d.name(), d.tag(), d.payload(), d.metadata(), d.repeat(), stamp));
    }
}
