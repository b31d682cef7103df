package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.Destination;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says so when a topic in exactly-once mode does not deduplicate. It needs no admin rights: a broker that deduplicates
 * tells a returning producer its last sequence id, and one that does not answers -1.
 */
final class DeduplicationCheck {

    private static final Logger log = LoggerFactory.getLogger("io.delaywheel.pulsar.publish.PulsarPublisher");
    private static final long INTERVAL_NS = TimeUnit.MINUTES.toNanos(10);

    private final Destination to;
    private long nextNs = System.nanoTime();

    DeduplicationCheck(Destination to) {
        this.to = to;
    }

    /** Whether the caller should check now. It is true once in ten minutes. */
    synchronized boolean isDue() {
        boolean due = System.nanoTime() - nextNs >= 0;
        if (due) {
            nextNs = System.nanoTime() + INTERVAL_NS;
        }
        return due;
    }

    synchronized void inconclusive() {
        nextNs = System.nanoTime();
    }

    void found(boolean remembered) {
        if (!remembered) {
            log.error(
                    "{} is set to exactly-once, but the broker does not deduplicate it, so consumers can get repeats."
                            + " Switch deduplication on: pulsar-admin namespaces set-deduplication <namespace> --enable",
                    to);
        }
    }
}
