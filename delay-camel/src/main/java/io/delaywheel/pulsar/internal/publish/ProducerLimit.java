package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.Destination;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers for a while that a topic has refused a producer for having too many. */
final class ProducerLimit {

    private static final Logger log = LoggerFactory.getLogger("io.delaywheel.pulsar.publish.PulsarPublisher");
    private static final long REMEMBERED_NS = TimeUnit.MINUTES.toNanos(10);

    private final Destination to;
    private long untilNs = System.nanoTime();
    private boolean warned;

    ProducerLimit(Destination to) {
        this.to = to;
    }

    synchronized void reached() {
        untilNs = System.nanoTime() + REMEMBERED_NS;
        if (!warned) {
            warned = true;
            log.warn(
                    "{} has reached its limit of producers. Exactly-once mode wants 64 on each partition, so its shards"
                            + " now take turns and messages can be late. Raise maxProducersPerTopic.",
                    to);
        }
    }

    synchronized boolean isReached() {
        return System.nanoTime() - untilNs < 0;
    }
}
