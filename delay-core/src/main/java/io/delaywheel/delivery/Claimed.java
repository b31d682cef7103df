package io.delaywheel.delivery;

import io.delaywheel.spi.Delivery;
import io.delaywheel.store.Messages;
import io.delaywheel.store.Session;
import io.delaywheel.wheel.Pointer;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** A message with the pointer that it was claimed by, and the place of its row. */
record Claimed(Pointer pointer, Messages.Place place, Delivery delivery) {

    static Set<UUID> undeletable(Session session, List<Claimed> locked) {
        return Messages.undeletable(
                session,
                locked.stream()
                        .filter(message -> message.delivery.name() != null)
                        .map(message -> message.pointer.id())
                        .toList());
    }

    Claimed at(Messages.Place moved) {
        return new Claimed(pointer, moved, delivery);
    }

    Claimed with(Delivery.Stamp stamp) {
        Delivery d = delivery;
        return new Claimed(
                pointer,
                place,
                new Delivery(d.id(), d.to(), d.due(), d.name(), d.tag(), d.payload(), d.metadata(), d.repeat(), stamp));
    }
}
