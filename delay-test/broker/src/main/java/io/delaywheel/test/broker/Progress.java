package io.delaywheel.test.broker;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Shows somebody at a terminal that a broker is on its way: a dot each second, for the fetch of its jars too. */
final class Progress {

    private Progress() {}

    static LocalBroker of(Supplier<LocalBroker> start) {
        long startNs = System.nanoTime();
        System.out.printf("%nStarting a local Pulsar broker ");
        ScheduledExecutorService dots = Executors.newSingleThreadScheduledExecutor();
        var unused = dots.scheduleAtFixedRate(() -> System.out.print('.'), 0, 1, TimeUnit.SECONDS);
        try {
            LocalBroker broker = start.get();
            dots.shutdownNow();
            System.out.printf(
                    " ready after %d s at %s",
                    TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNs), broker.serviceUrl());
            return broker;
        } finally {
            dots.shutdownNow();
            System.out.println();
        }
    }
}
