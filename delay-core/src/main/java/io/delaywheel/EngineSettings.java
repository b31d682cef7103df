package io.delaywheel;

import io.delaywheel.internal.Checks;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one instance. Start from {@link #builder()}, which holds the defaults.
 *
 * @param schema the database schema of the tables, or null for the connection's default. A name of letters, digits and underscores
 *     has its case folded as in SQL, unless it is in double quotes. Any other is taken as it is.
 * @param migrate whether to create and upgrade the tables; if not, they are only checked
 * @param maxMessageBytes the largest message, metadata included; keep it at or under the broker's limit
 * @param pollInterval how often to look for messages that other instances scheduled for right now
 * @param lease how long after an instance falls silent the others take its shards
 * @param batchSize the most messages in one claim
 * @param maxInFlightBytes the memory for claimed messages that the broker has not acknowledged yet
 * @param firstBackoff the wait after a first failure, which doubles with each further one
 * @param maxBackoff the longest wait between attempts
 * @param shutdownTimeout how long a stop waits for publishes under way
 * @param historyRetention how long the wheel keeps the endings of messages; zero turns history off. It is stored in the
 *     tables at the start and holds for every instance. Null leaves it as it is, which for a new wheel is off.
 * @param historyDestinations the destinations that have a history; empty for all. It goes with a retention.
 */
public record EngineSettings(
        @Nullable String schema,
        boolean migrate,
        int maxMessageBytes,
        Duration pollInterval,
        Duration lease,
        int batchSize,
        long maxInFlightBytes,
        Duration firstBackoff,
        Duration maxBackoff,
        Duration shutdownTimeout,
        @Nullable Duration historyRetention,
        Set<Destination> historyDestinations) {

    /** Every default. */
    public static final EngineSettings DEFAULTS = builder().build();

    /** @throws IllegalArgumentException if a value is out of its range */
    public EngineSettings {
        if (schema != null) {
            Checks.label("setting schema", schema);
        }

        within("max-message-size", maxMessageBytes, 1024, 256 * 1024 * 1024);
        within("poll-interval", pollInterval, Duration.ofMillis(10), Duration.ofSeconds(10));
        within("lease", lease, Duration.ofSeconds(2), Duration.ofMinutes(10));
        within("batch-size", batchSize, 1, 10_000);
        within("max-in-flight-size", maxInFlightBytes, 64L * 1024, 4L * 1024 * 1024 * 1024);
        within("first-backoff", firstBackoff, Duration.ofMillis(10), Duration.ofHours(1));
        within("max-backoff", maxBackoff, firstBackoff, Duration.ofHours(1));
        within("shutdown-timeout", shutdownTimeout, Duration.ZERO, Duration.ofMinutes(10));
        historyDestinations = Set.copyOf(historyDestinations);
        if (historyRetention != null && !historyRetention.isZero()) {
            within("history.retention", historyRetention, Duration.ofSeconds(1), Limits.MAX_DELAY);
        }
        if (historyRetention == null && !historyDestinations.isEmpty()) {
            throw new IllegalArgumentException(
                    "The setting history.destinations has no effect alone. Set history.retention too, for example to 7d.");
        }
        if (historyDestinations.size() > 1_000) {
            throw new IllegalArgumentException("The setting history.destinations has " + historyDestinations.size()
                    + " topics; the limit is 1,000. Leave it out to keep a history of all.");
        }
    }

    /** Settings that leave history as it is. */
    public EngineSettings(
            @Nullable String schema,
            boolean migrate,
            int maxMessageBytes,
            Duration pollInterval,
            Duration lease,
            int batchSize,
            long maxInFlightBytes,
            Duration firstBackoff,
            Duration maxBackoff,
            Duration shutdownTimeout) {
        this(
                schema,
                migrate,
                maxMessageBytes,
                pollInterval,
                lease,
                batchSize,
                maxInFlightBytes,
                firstBackoff,
                maxBackoff,
                shutdownTimeout,
                null,
                Set.of());
    }

    private static <T extends Comparable<T>> void within(String setting, T value, T least, T most) {
        if (value.compareTo(least) < 0 || value.compareTo(most) > 0) {
            throw new IllegalArgumentException(
                    "The setting " + setting + " is " + value + ". Give a value from " + least + " to " + most + ".");
        }
    }

    /** Starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Collects settings. Each method sets the component of its name. */
    public static final class Builder {
        private @Nullable String schema;
        private boolean migrate = true;
        private int maxMessageBytes = Limits.DEFAULT_MESSAGE_BYTES;
        private Duration pollInterval = Duration.ofMillis(100);
        private Duration lease = Duration.ofSeconds(6);
        private int batchSize = 2_000;
        private long maxInFlightBytes = 16L * 1024 * 1024;
        private Duration firstBackoff = Duration.ofMillis(100);
        private Duration maxBackoff = Duration.ofSeconds(5);
        private Duration shutdownTimeout = Duration.ofSeconds(5);
        private @Nullable Duration historyRetention;
        private Set<Destination> historyDestinations = Set.of();

        private Builder() {}

        public Builder schema(@Nullable String schema) {
            this.schema = schema;
            return this;
        }

        public Builder migrate(boolean migrate) {
            this.migrate = migrate;
            return this;
        }

        public Builder maxMessageBytes(int maxMessageBytes) {
            this.maxMessageBytes = maxMessageBytes;
            return this;
        }

        public Builder pollInterval(Duration pollInterval) {
            this.pollInterval = pollInterval;
            return this;
        }

        public Builder lease(Duration lease) {
            this.lease = lease;
            return this;
        }

        public Builder batchSize(int batchSize) {
            this.batchSize = batchSize;
            return this;
        }

        public Builder maxInFlightBytes(long maxInFlightBytes) {
            this.maxInFlightBytes = maxInFlightBytes;
            return this;
        }

        public Builder firstBackoff(Duration firstBackoff) {
            this.firstBackoff = firstBackoff;
            return this;
        }

        public Builder maxBackoff(Duration maxBackoff) {
            this.maxBackoff = maxBackoff;
            return this;
        }

        public Builder shutdownTimeout(Duration shutdownTimeout) {
            this.shutdownTimeout = shutdownTimeout;
            return this;
        }

        public Builder historyRetention(@Nullable Duration historyRetention) {
            this.historyRetention = historyRetention;
            return this;
        }

        public Builder historyDestinations(Set<Destination> historyDestinations) {
            this.historyDestinations = historyDestinations;
            return this;
        }

        /**
         * Checks the values and puts them together.
         *
         * @throws IllegalArgumentException if a value is out of its range
         */
        public EngineSettings build() {
            return new EngineSettings(
                    schema,
                    migrate,
                    maxMessageBytes,
                    pollInterval,
                    lease,
                    batchSize,
                    maxInFlightBytes,
                    firstBackoff,
                    maxBackoff,
                    shutdownTimeout,
                    historyRetention,
                    historyDestinations);
        }
    }
}
