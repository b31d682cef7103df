package io.delaywheel.spring.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.pulsar.payload.ReceivedMessages;
import io.delaywheel.pulsar.publish.DestinationSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.HashingScheme;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code delay}. One that is null takes its default from {@link EngineSettings} or {@link
 * DestinationSettings}.
 *
 * @param enabled Whether to set the wheel up. If not, there is no DelayTemplate and the annotations do nothing.
 * @param autoStartup Whether delivery starts with the application.
 * @param role What this instance does: everything, or only schedule, which needs no broker.
 * @param schema Database schema of the tables. By default, that of the connection.
 * @param migrate Whether to create and upgrade the tables. If not, they are only checked.
 * @param maxMessageSize Largest message, metadata included. Keep it at or under the limit of the broker.
 * @param pollInterval How often to look for messages that other instances scheduled for right now.
 * @param lease How long after an instance falls silent the others take its shards.
 * @param batchSize Most messages in one claim.
 * @param maxInFlightSize Memory for claimed messages that the broker has not acknowledged yet.
 * @param firstBackoff Wait after a first failure, which doubles with each further one.
 * @param maxBackoff Longest wait between attempts.
 * @param shutdownTimeout How long a stop waits for publishes under way.
 * @param destinations Producer settings by topic name. Put a name with dots, colons or slashes in brackets.
 */
@ConfigurationProperties("delay")
record DelayProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("true") boolean autoStartup,
        @DefaultValue("all") Role role,
        @Nullable String schema,
        @Nullable Boolean migrate,
        @Nullable DataSize maxMessageSize,
        @Nullable Duration pollInterval,
        @Nullable Duration lease,
        @Nullable Integer batchSize,
        @Nullable DataSize maxInFlightSize,
        @Nullable Duration firstBackoff,
        @Nullable Duration maxBackoff,
        @Nullable Duration shutdownTimeout,
        @DefaultValue Pulsar pulsar,
        @DefaultValue Producer destinationDefaults,
        @DefaultValue Map<String, Producer> destinations) {

    static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("delay");

    /** What an instance does. */
    public enum Role {
        /** Schedules and delivers. */
        ALL,
        /** Schedules, and leaves delivery to other instances. */
        SCHEDULE_ONLY
    }

    /**
     * The broker.
     *
     * @param serviceUrl Address of the broker, such as pulsar://localhost:6650. Used when there is no PulsarClient bean.
     * @param authenticationClass Class of the authentication plug-in, for service-url.
     * @param authenticationParams Parameters of the authentication plug-in.
     * @param namespace Tenant and namespace of short topic names, as tenant/namespace.
     */
    record Pulsar(
            @Nullable String serviceUrl,
            @Nullable String authenticationClass,
            @Nullable String authenticationParams,
            @Nullable String namespace) {

        /** Leaves out the credentials. */
        @Override
        public String toString() {
            return "Pulsar[" + serviceUrl + "]";
        }
    }

    /**
     * The producer of a destination.
     *
     * @param exactlyOnce Whether the broker is to drop repeats. The topic needs deduplication switched on.
     * @param compression Compression of the messages.
     * @param hashingScheme How a key chooses its partition. Use that of the other producers of the topic.
     * @param sendTimeout How long to wait for an acknowledgement before trying again.
     */
    record Producer(
            @Nullable Boolean exactlyOnce,
            @Nullable CompressionType compression,
            @Nullable HashingScheme hashingScheme,
            @Nullable Duration sendTimeout) {

        DestinationSettings over(DestinationSettings base) {
            return new DestinationSettings(
                    requireNonNullElse(exactlyOnce, base.exactlyOnce()),
                    requireNonNullElse(compression, base.compression()),
                    requireNonNullElse(hashingScheme, base.hashingScheme()),
                    requireNonNullElse(sendTimeout, base.sendTimeout()));
        }
    }

    /** @throws IllegalArgumentException if a value is out of its range */
    EngineSettings engineSettings() {
        EngineSettings defaults = EngineSettings.DEFAULTS;
        return new EngineSettings(
                StringUtils.hasText(schema) ? schema : defaults.schema(),
                requireNonNullElse(migrate, defaults.migrate()),
                maxMessageSize == null
                        ? defaults.maxMessageBytes()
                        : (int) Math.max(0, Math.min(maxMessageSize.toBytes(), Integer.MAX_VALUE)),
                requireNonNullElse(pollInterval, defaults.pollInterval()),
                requireNonNullElse(lease, defaults.lease()),
                requireNonNullElse(batchSize, defaults.batchSize()),
                maxInFlightSize == null ? defaults.maxInFlightBytes() : maxInFlightSize.toBytes(),
                requireNonNullElse(firstBackoff, defaults.firstBackoff()),
                requireNonNullElse(maxBackoff, defaults.maxBackoff()),
                requireNonNullElse(shutdownTimeout, defaults.shutdownTimeout()));
    }

    DestinationSettings defaultDestinationSettings() {
        return destinationDefaults.over(DestinationSettings.DEFAULTS);
    }

    /** A partition, which is where intake sends, has the settings of its topic. */
    Function<Destination, DestinationSettings> settingsByDestination(DestinationResolver resolver) {
        Map<Destination, DestinationSettings> named = destinationSettings(resolver);
        DestinationSettings defaults = defaultDestinationSettings();
        return to ->
                named.getOrDefault(to, named.getOrDefault(ReceivedMessages.withoutPartition(to.topic()), defaults));
    }

    /** @throws IllegalArgumentException if a name is no topic, or two names are the same topic */
    Map<Destination, DestinationSettings> destinationSettings(DestinationResolver resolver) {
        Map<Destination, DestinationSettings> settings = new LinkedHashMap<>();
        destinations.forEach((name, producer) -> {
            Destination to = resolver.resolve(name);
            if (settings.put(to, producer.over(defaultDestinationSettings())) != null) {
                throw new IllegalArgumentException(
                        "Two names under delay.destinations stand for " + to + ". Keep one of them.");
            }
        });
        return settings;
    }
}
