package io.delaywheel.spring.internal.settings;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.publish.DestinationSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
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
 * @param requireTransaction Whether a send throws unless it joins a transaction on the database of the wheel.
 * @param schema Database schema of the tables. By default, that of the connection.
 * @param homeWheel Name of the tenant whose wheel serves intake and checkpoints. By default, the default target or primary DataSource.
 * @param migrate Whether to create and upgrade the tables. If not, they are only checked.
 * @param maxMessageSize Largest message, metadata included. Keep it at or under the limit of the broker.
 * @param pollInterval How often to look for messages that other instances scheduled for right now.
 * @param lease How long after an instance falls silent the others take its shards.
 * @param batchSize Most messages in one claim.
 * @param maxInFlightSize Memory for claimed messages that the broker has not acknowledged yet.
 * @param firstBackoff Wait after a first failure, which doubles with each further one.
 * @param maxBackoff Longest wait between attempts.
 * @param shutdownTimeout How long a stop waits for publishes under way.
 * @param destinations Producer settings by topic name. Put a name with dots, colons or slashes in brackets, or use any
 *     label and give the name as its topic.
 */
@ConfigurationProperties("delay")
public record DelayProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("true") boolean autoStartup,
        @DefaultValue("all") Role role,
        @DefaultValue("false") boolean requireTransaction,
        @Nullable String schema,
        @Nullable String homeWheel,
        @Nullable Boolean migrate,
        @Nullable DataSize maxMessageSize,
        @Nullable Duration pollInterval,
        @Nullable Duration lease,
        @Nullable Integer batchSize,
        @Nullable DataSize maxInFlightSize,
        @Nullable Duration firstBackoff,
        @Nullable Duration maxBackoff,
        @Nullable Duration shutdownTimeout,
        @DefaultValue History history,
        @DefaultValue MoveFrom moveFrom,
        @DefaultValue Pulsar pulsar,
        @DefaultValue Producer destinationDefaults,
        @DefaultValue Map<String, TopicProducer> destinations) {

    static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("delay");

    /** What an instance does. */
    public enum Role {
        /** Schedules and delivers. */
        ALL,
        /** Schedules, and leaves delivery to other instances. */
        SCHEDULE_ONLY
    }

    /**
     * The history of endings.
     *
     * @param retention How long to keep how each message ended, or 0s to turn that off. It holds for the whole wheel.
     * @param destinations The topics that have a history. By default, all.
     */
    public record History(
            @Nullable Duration retention, @DefaultValue List<String> destinations) {}

    /**
     * A wheel whose messages and series are moved into this application's as it starts.
     *
     * @param url JDBC URL of the old database.
     * @param username Its user.
     * @param password Its password.
     * @param schema Schema of the old tables. By default, that of the connection.
     * @param into Name of the tenant that gets them. By default, the home wheel.
     */
    public record MoveFrom(
            @Nullable String url,
            @Nullable String username,
            @Nullable String password,
            @Nullable String schema,
            @Nullable String into) {

        /** Leaves out the credentials, which the URL may hold too. */
        @Override
        public String toString() {
            return "MoveFrom[into=" + into + "]";
        }
    }

    /**
     * The broker.
     *
     * @param serviceUrl Address of the broker, such as pulsar://localhost:6650. Used when there is no PulsarClient bean.
     * @param authenticationClass Class of the authentication plug-in, for service-url.
     * @param authenticationParams Parameters of the authentication plug-in.
     * @param namespace Tenant and namespace of short topic names, as tenant/namespace.
     * @param tls TLS of the client that is built from an address.
     */
    public record Pulsar(
            @Nullable String serviceUrl,
            @Nullable String authenticationClass,
            @Nullable String authenticationParams,
            @Nullable String namespace,
            @DefaultValue Tls tls) {

        /** Leaves out the credentials. */
        @Override
        public String toString() {
            return "Pulsar[" + serviceUrl + "]";
        }
    }

    /**
     * TLS of the client that is built from an address.
     *
     * @param bundle Name of the SSL bundle with the certificates to trust and, if it has a key, the client's own.
     * @param trustCertsFile PEM file of the certificates to trust. By default, those that the JVM trusts.
     * @param certificateFile PEM file of the client's certificate.
     * @param keyFile PEM file of the client's private key, as unencrypted PKCS 8.
     * @param verifyHostname Whether the broker's certificate must be for its host name. On once any TLS setting is given.
     */
    public record Tls(
            @Nullable String bundle,
            @Nullable String trustCertsFile,
            @Nullable String certificateFile,
            @Nullable String keyFile,
            @Nullable Boolean verifyHostname) {}

    /**
     * The producer of a destination.
     *
     * @param exactlyOnce Whether the broker is to drop repeats. The topic needs deduplication switched on.
     * @param compression Compression of the messages.
     * @param hashingScheme How a key chooses its partition. Use that of the other producers of the topic.
     * @param sendTimeout How long to wait for an acknowledgement before trying again.
     * @param batchAcrossKeys Whether different keys may share a batch. Only for a topic with no Key_Shared subscription.
     */
    record Producer(
            @Nullable Boolean exactlyOnce,
            @Nullable CompressionType compression,
            @Nullable HashingScheme hashingScheme,
            @Nullable Duration sendTimeout,
            @Nullable Boolean batchAcrossKeys) {

        DestinationSettings over(DestinationSettings base) {
            return new DestinationSettings(
                    requireNonNullElse(exactlyOnce, base.exactlyOnce()),
                    requireNonNullElse(compression, base.compression()),
                    requireNonNullElse(hashingScheme, base.hashingScheme()),
                    requireNonNullElse(sendTimeout, base.sendTimeout()),
                    requireNonNullElse(batchAcrossKeys, base.batchAcrossKeys()));
        }
    }

    /**
     * A {@link Producer} for one topic.
     *
     * @param topic The topic, where the key is only a label. The name of an environment variable cannot spell every topic.
     */
    record TopicProducer(
            @Nullable String topic,
            @Nullable Boolean exactlyOnce,
            @Nullable CompressionType compression,
            @Nullable HashingScheme hashingScheme,
            @Nullable Duration sendTimeout,
            @Nullable Boolean batchAcrossKeys) {

        DestinationSettings over(DestinationSettings base) {
            return new Producer(exactlyOnce, compression, hashingScheme, sendTimeout, batchAcrossKeys).over(base);
        }
    }

    /** Throws {@link IllegalArgumentException} if a value is out of its range. */
    public EngineSettings engineSettings(Function<String, Destination> topics) {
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
                requireNonNullElse(shutdownTimeout, defaults.shutdownTimeout()),
                history.retention(),
                history.destinations().stream()
                        .filter(StringUtils::hasText)
                        .map(String::strip)
                        .map(DelayProperties::whole)
                        .map(topics)
                        .collect(toSet()));
    }

    private static String whole(String topic) {
        if (topic.contains("*")) {
            throw new IllegalArgumentException(
                    "The name " + Text.quote(topic)
                            + " in delay.history.destinations looks like a pattern, and only whole names work there. Leave the setting out for all topics.");
        }
        return topic;
    }

    DestinationSettings defaultDestinationSettings() {
        return destinationDefaults.over(DestinationSettings.DEFAULTS);
    }

    public Function<Destination, DestinationSettings> settingsByDestination(DestinationResolver resolver) {
        return new SettingsByTopic(destinationSettings(resolver), defaultDestinationSettings())::of;
    }

    /**
     * An entry with a label goes over the one that has the topic as its key, as a variable goes over a file.
     *
     * @throws IllegalArgumentException if a name is no topic, or two entries of one kind are for the same topic
     */
    public Map<Destination, DestinationSettings> destinationSettings(DestinationResolver resolver) {
        Map<Destination, TopicProducer> keyed = new LinkedHashMap<>();
        Map<Destination, TopicProducer> labelled = new LinkedHashMap<>();
        destinations.forEach((key, producer) -> {
            String topic = requireNonNullElse(producer.topic(), key);
            // Boot drops a star from a key that is not in brackets.
            if (topic.contains("*") || (producer.topic() == null && topic.endsWith("-"))) {
                throw new IllegalArgumentException(
                        "The name " + Text.quote(topic) + " under delay.destinations looks like a pattern,"
                                + " and only whole names work there. Use delay.destination-defaults, and name the exceptions.");
            }
            Destination to = resolver.resolve(topic);
            if ((producer.topic() == null ? keyed : labelled).put(to, producer) != null) {
                throw new IllegalArgumentException(
                        "Two names under delay.destinations stand for " + to + ". Keep one of them.");
            }
        });
        DestinationSettings defaults = defaultDestinationSettings();
        Map<Destination, DestinationSettings> settings = new LinkedHashMap<>();
        keyed.forEach((to, producer) -> settings.put(to, producer.over(defaults)));
        labelled.forEach((to, producer) -> settings.put(to, producer.over(settings.getOrDefault(to, defaults))));
        return settings;
    }
}
