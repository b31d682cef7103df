package io.delaywheel.spring.internal.settings;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.pulsar.CompactedOptions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code delay.compacted}. One that is null takes its default from {@link CompactedOptions}.
 *
 * @param enabled Whether to set up the CompactedConsumerTemplate. It does not depend on delay.enabled.
 * @param timeout How long the broker may stay silent or unreachable before a call fails.
 * @param catchUpTimeout How long one freshness check may take in all, the reading of the backlog included.
 * @param maxKeys Most keys that one snapshot, reader or listener holds.
 * @param maxMemorySize Memory of one snapshot, reader or listener. By default they share the heap until it is 80% full.
 * @param batchSize Most updates that a listener hands over after one freshness check.
 * @param firstBackoff First pause of a listener after a failure. It doubles, up to 64 times this.
 * @param receiverQueueSize Most messages fetched ahead for each partition. It has no bearing on freshness.
 * @param subscriptionPrefix Start of the names of the temporary subscriptions.
 */
@ConfigurationProperties("delay.compacted")
public record CompactedProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable Duration timeout,
        @Nullable Duration catchUpTimeout,
        @Nullable Integer maxKeys,
        @Nullable DataSize maxMemorySize,
        @Nullable Integer batchSize,
        @Nullable Duration firstBackoff,
        @Nullable Integer receiverQueueSize,
        @Nullable String subscriptionPrefix) {

    /** Throws {@link IllegalArgumentException} if a value is out of its range. */
    public CompactedOptions options() {
        CompactedOptions defaults = CompactedOptions.defaults();
        return defaults.withTimeout(requireNonNullElse(timeout, defaults.timeout()))
                .withCatchUpTimeout(requireNonNullElse(catchUpTimeout, defaults.catchUpTimeout()))
                .withMaxKeys(requireNonNullElse(maxKeys, defaults.maxKeys()))
                .withMaxMemoryBytes(maxMemorySize == null ? defaults.maxMemoryBytes() : maxMemorySize.toBytes())
                .withBatchSize(requireNonNullElse(batchSize, defaults.batchSize()))
                .withFirstBackoff(requireNonNullElse(firstBackoff, defaults.firstBackoff()))
                .withReceiverQueueSize(requireNonNullElse(receiverQueueSize, defaults.receiverQueueSize()))
                .withSubscriptionPrefix(requireNonNullElse(subscriptionPrefix, defaults.subscriptionPrefix()));
    }
}
