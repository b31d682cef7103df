package io.delaywheel.pulsar.publish;

import java.time.Duration;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.HashingScheme;

/**
 * How messages are published to one destination.
 *
 * @param exactlyOnce whether the broker's deduplication drops repeats; it must be switched on for the topic
 * @param hashingScheme how a key picks its partition; use the scheme of the topic's other producers
 * @param sendTimeout how long a publish may go unacknowledged before it is repeated
 * @param batchAcrossKeys whether messages of different keys may share a batch, which costs the broker far less; only
 *     for a topic with no Key_Shared subscription, since that gives a whole batch to the consumer of its first key
 */
public record DestinationSettings(
        boolean exactlyOnce,
        CompressionType compression,
        HashingScheme hashingScheme,
        Duration sendTimeout,
        boolean batchAcrossKeys) {

    /** At least once, and otherwise the defaults of Pulsar's Java producer. */
    public static final DestinationSettings DEFAULTS = new DestinationSettings(
            false, CompressionType.NONE, HashingScheme.JavaStringHash, Duration.ofSeconds(30), false);

    /** @throws IllegalArgumentException if the time-out is not between a second and an hour */
    public DestinationSettings {
        if (sendTimeout.compareTo(Duration.ofSeconds(1)) < 0 || sendTimeout.compareTo(Duration.ofHours(1)) > 0) {
            throw new IllegalArgumentException(
                    "The setting send-timeout is " + sendTimeout + ". Give a value from 1s to 1h.");
        }
    }

    /** Settings that keep each key in batches of its own. */
    public DestinationSettings(
            boolean exactlyOnce, CompressionType compression, HashingScheme hashingScheme, Duration sendTimeout) {
        this(exactlyOnce, compression, hashingScheme, sendTimeout, false);
    }

    /** These settings with another mode. */
    public DestinationSettings withExactlyOnce(boolean exactlyOnce) {
        return new DestinationSettings(exactlyOnce, compression, hashingScheme, sendTimeout, batchAcrossKeys);
    }

    /** These settings with another compression. */
    public DestinationSettings withCompression(CompressionType compression) {
        return new DestinationSettings(exactlyOnce, compression, hashingScheme, sendTimeout, batchAcrossKeys);
    }

    /** These settings with another hashing scheme. */
    public DestinationSettings withHashingScheme(HashingScheme hashingScheme) {
        return new DestinationSettings(exactlyOnce, compression, hashingScheme, sendTimeout, batchAcrossKeys);
    }

    /** These settings with another time-out. */
    public DestinationSettings withSendTimeout(Duration sendTimeout) {
        return new DestinationSettings(exactlyOnce, compression, hashingScheme, sendTimeout, batchAcrossKeys);
    }

    /** These settings with batches across keys allowed or not. */
    public DestinationSettings withBatchAcrossKeys(boolean batchAcrossKeys) {
        return new DestinationSettings(exactlyOnce, compression, hashingScheme, sendTimeout, batchAcrossKeys);
    }
}
