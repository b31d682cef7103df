package io.delaywheel.camel;

import org.apache.camel.spi.Metadata;

/** The headers that the {@code compacted:} endpoint sets. */
public final class CompactedHeaders {

    @Metadata(description = "The topic's full name.", javaType = "String")
    public static final String TOPIC = "CamelCompactedTopic";

    @Metadata(description = "Pulsar's message key, in Base64 if it was sent as bytes.", javaType = "String")
    public static final String KEY = "CamelCompactedKey";

    @Metadata(description = "Whether the key is deleted, in which case the body is null.", javaType = "Boolean")
    public static final String DELETED = "CamelCompactedDeleted";

    @Metadata(description = "The message's properties.", javaType = "java.util.Map<String, String>")
    public static final String PROPERTIES = "CamelCompactedProperties";

    @Metadata(
            description = "The publish time. Absent for a delete that a compaction removed.",
            javaType = "java.time.Instant")
    public static final String PUBLISH_TIME = "CamelCompactedPublishTime";

    @Metadata(description = "The event time, if the producer set one.", javaType = "java.time.Instant")
    public static final String EVENT_TIME = "CamelCompactedEventTime";

    @Metadata(description = "True on the one empty exchange that signalCaughtUp asks for.", javaType = "Boolean")
    public static final String CAUGHT_UP = "CamelCompactedCaughtUp";

    private CompactedHeaders() {}
}
