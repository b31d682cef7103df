package io.delaywheel.internal.delivery;

import io.delaywheel.Destination;
import io.delaywheel.spi.DeliveryListener;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Passes on the starts and ends of outages, and sees to it that each one that has started ends. Any thread may call it. */
final class Outages {

    private final DeliveryListener listener;
    private final Set<Destination> down = new LinkedHashSet<>();
    private boolean ended;

    Outages(DeliveryListener listener) {
        this.listener = listener;
    }

    synchronized void begin(Destination to, String reason) {
        if (!ended && down.add(to)) {
            listener.destinationDown(to, reason);
        }
    }

    synchronized void end(Destination to) {
        if (down.remove(to)) {
            listener.destinationUp(to);
        }
    }

    /** Ends them all for good, because nobody will try these destinations again. */
    synchronized void endAll() {
        ended = true;
        List.copyOf(down).forEach(this::end);
    }
}
