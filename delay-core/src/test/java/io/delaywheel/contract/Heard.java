package io.delaywheel.contract;

import io.delaywheel.Destination;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Records a wheel's events. */
final class Heard implements DeliveryListener {
    final List<Delivery> expired = new CopyOnWriteArrayList<>();
    final List<Delivery> parked = new CopyOnWriteArrayList<>();
    final List<String> outages = new CopyOnWriteArrayList<>();
    final List<String> reasons = new CopyOnWriteArrayList<>();
    final List<Duration> lateness = Collections.synchronizedList(new ArrayList<>());
    final AtomicInteger scheduled = new AtomicInteger();
    final AtomicInteger cancelled = new AtomicInteger();

    @Override
    public void scheduled(Destination to, int count) {
        scheduled.addAndGet(count);
    }

    @Override
    public void cancelled(int count) {
        cancelled.addAndGet(count);
    }

    @Override
    public void delivered(Delivery message, Duration late) {
        lateness.add(late);
    }

    @Override
    public void expired(Delivery message, Duration lateness) {
        expired.add(message);
    }

    @Override
    public void parked(Delivery message, String reason) {
        parked.add(message);
    }

    @Override
    public void destinationDown(Destination to, String reason) {
        reasons.add(reason);
        outages.add("down");
    }

    @Override
    public void destinationUp(Destination to) {
        outages.add("up");
    }
}
