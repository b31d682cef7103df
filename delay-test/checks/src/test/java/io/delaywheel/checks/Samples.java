package io.delaywheel.checks;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.EngineSettings;
import io.delaywheel.IfPending;
import io.delaywheel.MessageQuery;
import io.delaywheel.Metadata;
import io.delaywheel.Payload;
import io.delaywheel.Repeat;
import io.delaywheel.StoredMessage;
import io.delaywheel.StoredSeries;
import io.delaywheel.pulsar.CompactedOptions;
import io.delaywheel.pulsar.payload.KeptOnRetry;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.spi.Delivery;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.HashingScheme;
import org.apache.pulsar.client.impl.DefaultCryptoKeyReader;
import org.springframework.util.ReflectionUtils;

/** Values with no component at its default, so that a copy that drops one differs from them. */
final class Samples {
    static final Instant DUE = Instant.parse("2030-01-31T10:15:20Z");
    static final Destination TO = Destination.of("orders");
    static final DelayId ID = DelayId.of("id");

    /** Its property is one that the wheel strips, which makes the code that does so copy. */
    static final Metadata METADATA = new Metadata(
            "AQI=",
            true,
            new byte[] {3},
            Instant.ofEpochMilli(4),
            Map.of("colour", "green", KeptOnRetry.TAG_PROPERTY, "tag"));

    static final DelayedMessage MESSAGE = new DelayedMessage(
            TO,
            Due.at(DUE),
            Payload.of(new byte[] {5}),
            METADATA,
            "name",
            "tag",
            IfPending.REPLACE,
            Duration.ofHours(6),
            Duration.ofHours(7),
            null,
            Duration.ZERO);

    static final Repeat RULE = Repeat.cron("@daily", ZoneOffset.UTC);

    /** It has the one component that cannot go with the due time and the longest wait of {@link #MESSAGE}. */
    static final DelayedMessage SERIES = new DelayedMessage(
            TO,
            Due.after(Duration.ZERO),
            MESSAGE.payload(),
            METADATA,
            "name",
            "tag",
            IfPending.REPLACE,
            null,
            Duration.ofHours(7),
            RULE,
            Duration.ofHours(8));

    static final StoredMessage STORED = new StoredMessage(
            ID,
            TO,
            DUE,
            StoredMessage.State.PARKED,
            "name",
            "tag",
            METADATA,
            Duration.ofHours(7),
            DUE.minusSeconds(8),
            9,
            "reason",
            new StoredSeries(RULE, Duration.ofHours(8), true, List.of(DUE), true));

    static final Delivery DELIVERY = new Delivery(
            ID, TO, DUE, "name", "tag", MESSAGE.payload(), METADATA, true, new Delivery.Stamp("producer", 1, 2, true));

    static final EngineSettings SETTINGS = new EngineSettings(
            "schema",
            false,
            2_001,
            Duration.ofMillis(202),
            Duration.ofSeconds(23),
            24,
            250_000,
            Duration.ofSeconds(26),
            Duration.ofSeconds(27),
            Duration.ofSeconds(28),
            Duration.ofSeconds(29),
            Set.of(TO));

    /** The forms of a message. */
    static final List<Record> MESSAGES = List.of(METADATA, MESSAGE, SERIES, STORED, DELIVERY);

    /** A value with its defaults, and one that differs from it in every component. */
    record Pair(Object plain, Object full) {}

    static final List<Pair> PAIRS = List.of(
            new Pair(Metadata.NONE, METADATA),
            new Pair(
                    DelayedMessage.builder(Destination.of("other"), Due.after(Duration.ZERO), Payload.of(new byte[0]))
                            .build(),
                    MESSAGE),
            new Pair(EngineSettings.DEFAULTS, SETTINGS),
            new Pair(MessageQuery.ALL, new MessageQuery(ID, "name", "tag", TO, DUE, DUE.plusSeconds(1))),
            new Pair(
                    DestinationSettings.DEFAULTS,
                    new DestinationSettings(
                            true, CompressionType.LZ4, HashingScheme.Murmur3_32Hash, Duration.ofSeconds(2), true)),
            new Pair(
                    CompactedOptions.defaults(),
                    CompactedOptions.defaults()
                            .withTimeout(Duration.ofSeconds(1))
                            .withCatchUpTimeout(Duration.ofSeconds(2))
                            .withFirstBackoff(Duration.ofSeconds(3))
                            .withMaxKeys(4)
                            .withMaxMemoryBytes(7 << 20)
                            .withBatchSize(5)
                            .withReceiverQueueSize(6)
                            .withSubscriptionPrefix("prefix")
                            .withNamespace("tenant/namespace")
                            .withCryptoKeyReader(
                                    DefaultCryptoKeyReader.builder().build())));

    private Samples() {}

    /** The fields of a value by name, which for a record are its components. */
    static Map<String, Object> partsOf(Object value) {
        Map<String, Object> parts = new LinkedHashMap<>();
        ReflectionUtils.doWithFields(
                value.getClass(),
                field -> {
                    ReflectionUtils.makeAccessible(field);
                    parts.put(field.getName(), field.get(value));
                },
                field -> !Modifier.isStatic(field.getModifiers()));
        return parts;
    }
}
