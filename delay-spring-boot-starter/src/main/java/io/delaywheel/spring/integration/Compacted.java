package io.delaywheel.spring.integration;

import org.apache.pulsar.client.api.Schema;

/**
 * The DSL of {@link CompactedMessageProducer}, and the headers that it sets: {@code
 * IntegrationFlow.from(Compacted.from("prices", Schema.STRING))}.
 */
public final class Compacted {

    /** The topic's full name. */
    public static final String TOPIC = "compacted_topic";

    /** Pulsar's message key, in Base64 if it was sent as bytes. */
    public static final String KEY = "compacted_key";

    /** Whether the key is deleted, in which case the payload is {@link io.delaywheel.Payload#delete()}. */
    public static final String DELETED = "compacted_deleted";

    /** The Pulsar message's properties, as a map. */
    public static final String PROPERTIES = "compacted_properties";

    /** The publish time, as an {@code Instant}. Absent for a delete that a compaction removed. */
    public static final String PUBLISH_TIME = "compacted_publishTime";

    /** The event time, as an {@code Instant}, if the producer set one. */
    public static final String EVENT_TIME = "compacted_eventTime";

    private Compacted() {}

    /** Sends the latest value of every live key of a topic, and then every change. */
    public static <T> CompactedAdapterSpec<T> from(String topic, Schema<T> schema) {
        return new CompactedAdapterSpec<>(new CompactedMessageProducer<>(topic, schema));
    }
}
