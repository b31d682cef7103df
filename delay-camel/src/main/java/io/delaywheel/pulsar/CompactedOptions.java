package io.delaywheel.pulsar;

import io.delaywheel.Destination;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.memory.Sizes;
import java.time.Duration;
import java.util.Objects;
import org.apache.pulsar.client.api.CryptoKeyReader;
import org.jspecify.annotations.Nullable;

/** The limits and time-outs of a {@link CompactedConsumerTemplate}. Immutable; start from {@link #defaults()}. */
public final class CompactedOptions {

    private static final Duration LONGEST = Duration.ofDays(365);

    private Duration timeout = Duration.ofSeconds(10);
    private Duration catchUpTimeout = Duration.ofMinutes(5);
    private Duration firstBackoff = Duration.ofMillis(500);
    private int maxKeys = 5_000_000;
    private long maxMemoryBytes;
    private int batchSize = 100;
    private int receiverQueueSize = 5000;
    private String subscriptionPrefix = "compacted";
    private String namespace = Destination.DEFAULT_NAMESPACE;
    private @Nullable CryptoKeyReader cryptoKeyReader;

    private CompactedOptions() {}

    public static CompactedOptions defaults() {
        return new CompactedOptions();
    }

    /** How long the broker may stay silent or unreachable before a call fails. */
    public Duration timeout() {
        return timeout;
    }

    public CompactedOptions withTimeout(Duration value) {
        CompactedOptions copy = copy();
        copy.timeout = positive("timeout", value);
        return copy;
    }

    /** How long one freshness check may take in all, the reading of the backlog included. */
    public Duration catchUpTimeout() {
        return catchUpTimeout;
    }

    public CompactedOptions withCatchUpTimeout(Duration value) {
        CompactedOptions copy = copy();
        copy.catchUpTimeout = positive("catchUpTimeout", value);
        return copy;
    }

    /** A listener's first pause after a failure. It doubles with each further one, up to 64 times this. */
    public Duration firstBackoff() {
        return firstBackoff;
    }

    public CompactedOptions withFirstBackoff(Duration value) {
        CompactedOptions copy = copy();
        copy.firstBackoff = positive("firstBackoff", value);
        return copy;
    }

    /** The most keys that one snapshot, reader or listener holds. */
    public int maxKeys() {
        return maxKeys;
    }

    public CompactedOptions withMaxKeys(int value) {
        CompactedOptions copy = copy();
        copy.maxKeys = positive("maxKeys", value);
        return copy;
    }

    /**
     * The memory of one snapshot, reader or listener, with values counted at their size in the topic. With zero, the
     * default, all of them share the heap until it is 80% full.
     */
    public long maxMemoryBytes() {
        return maxMemoryBytes;
    }

    public CompactedOptions withMaxMemoryBytes(long value) {
        CompactedOptions copy = copy();
        copy.maxMemoryBytes = Sizes.checkLimit("The memory limit", value);
        return copy;
    }

    /** The most updates that a listener hands over after one freshness check. */
    public int batchSize() {
        return batchSize;
    }

    public CompactedOptions withBatchSize(int value) {
        CompactedOptions copy = copy();
        copy.batchSize = positive("batchSize", value);
        return copy;
    }

    /** The most messages that Pulsar's client fetches ahead for each partition: fewer, if they are large. It has no bearing on freshness. */
    public int receiverQueueSize() {
        return receiverQueueSize;
    }

    public CompactedOptions withReceiverQueueSize(int value) {
        CompactedOptions copy = copy();
        copy.receiverQueueSize = positive("receiverQueueSize", value);
        return copy;
    }

    /** The start of the temporary subscriptions' names, for namespaces that tie those to the client's role. */
    public String subscriptionPrefix() {
        return subscriptionPrefix;
    }

    public CompactedOptions withSubscriptionPrefix(String value) {
        if (value.isBlank()) {
            throw new IllegalArgumentException("subscriptionPrefix is blank. Give it a name, or leave it out.");
        }
        CompactedOptions copy = copy();
        copy.subscriptionPrefix = value;
        return copy;
    }

    /** The {@code tenant/namespace} of topics that are given by a short name. */
    public String namespace() {
        return namespace;
    }

    public CompactedOptions withNamespace(String value) {
        if (!value.matches("[-=:.\\w]+/[-=:.\\w]+")) {
            throw new IllegalArgumentException("Write namespace as tenant/namespace, not as " + Text.quote(value));
        }
        CompactedOptions copy = copy();
        copy.namespace = value;
        return copy;
    }

    /** The keys for a topic with end-to-end encryption. */
    public @Nullable CryptoKeyReader cryptoKeyReader() {
        return cryptoKeyReader;
    }

    public CompactedOptions withCryptoKeyReader(CryptoKeyReader value) {
        CompactedOptions copy = copy();
        copy.cryptoKeyReader = Objects.requireNonNull(value, "cryptoKeyReader");
        return copy;
    }

    private CompactedOptions copy() {
        CompactedOptions copy = new CompactedOptions();
        copy.timeout = timeout;
        copy.catchUpTimeout = catchUpTimeout;
        copy.firstBackoff = firstBackoff;
        copy.maxKeys = maxKeys;
        copy.maxMemoryBytes = maxMemoryBytes;
        copy.batchSize = batchSize;
        copy.receiverQueueSize = receiverQueueSize;
        copy.subscriptionPrefix = subscriptionPrefix;
        copy.namespace = namespace;
        copy.cryptoKeyReader = cryptoKeyReader;
        return copy;
    }

    private static Duration positive(String name, Duration value) {
        if (value.compareTo(Duration.ofMillis(1)) < 0 || value.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(name + " must be from 1 ms to 365 days, not " + value + ".");
        }
        return value;
    }

    static int positive(String name, int value) {
        if (value < 1) {
            throw new IllegalArgumentException(name + " must be at least 1, not " + value + ".");
        }
        return value;
    }
}
