package io.delaywheel.camel;

import org.apache.camel.spi.Metadata;

/**
 * The headers of the {@code delay:} endpoint. Those that it reads are removed once it has succeeded, and those that it
 * reports it never reads, so one call cannot steer the next.
 */
public final class DelayHeaders {

    @Metadata(description = "The destination topic.", javaType = "String")
    public static final String TO = "CamelDelayTo";

    @Metadata(description = "The delay: a Duration, or text with a unit.", javaType = "java.time.Duration")
    public static final String DELAY = "CamelDelayDelay";

    @Metadata(description = "The due time, with a zone or offset.", javaType = "java.time.Instant")
    public static final String AT = "CamelDelayAt";

    @Metadata(description = "Pulsar's message key: text, or bytes for a binary key.", javaType = "String")
    public static final String KEY = "CamelDelayKey";

    @Metadata(description = "Pulsar's ordering key: bytes, or text for its UTF-8.", javaType = "byte[]")
    public static final String ORDERING_KEY = "CamelDelayOrderingKey";

    @Metadata(description = "Pulsar's event time, with a zone or offset.", javaType = "java.time.Instant")
    public static final String EVENT_TIME = "CamelDelayEventTime";

    @Metadata(description = "The message's properties.", javaType = "java.util.Map<String, String>")
    public static final String PROPERTIES = "CamelDelayProperties";

    @Metadata(description = "The name to send under, or of the message to cancel or move.", javaType = "String")
    public static final String NAME = "CamelDelayName";

    @Metadata(description = "The label of a group of messages.", javaType = "String")
    public static final String TAG = "CamelDelayTag";

    @Metadata(description = "What to do when the name is taken.", javaType = "io.delaywheel.IfPending")
    public static final String IF_PENDING = "CamelDelayIfPending";

    @Metadata(description = "The longest wait of a debounce.", javaType = "java.time.Duration")
    public static final String LONGEST_WAIT = "CamelDelayLongestWait";

    @Metadata(description = "How late the message may leave before it is dropped.", javaType = "java.time.Duration")
    public static final String EXPIRES = "CamelDelayExpires";

    @Metadata(description = "The whole rule of a series.", javaType = "io.delaywheel.Repeat")
    public static final String REPEAT = "CamelDelayRepeat";

    @Metadata(description = "The cron rule of a series, in six fields.", javaType = "String")
    public static final String CRON = "CamelDelayCron";

    @Metadata(description = "The period of a series: a Duration, a Period or its text.", javaType = "Object")
    public static final String EVERY = "CamelDelayEvery";

    @Metadata(description = "The time zone of a series.", javaType = "java.time.ZoneId")
    public static final String ZONE = "CamelDelayZone";

    @Metadata(description = "The last instant of a series.", javaType = "java.time.Instant")
    public static final String UNTIL = "CamelDelayUntil";

    @Metadata(description = "The number of times of a series.", javaType = "Long")
    public static final String TIMES = "CamelDelayTimes";

    @Metadata(description = "What a series sends for missed times.", javaType = "io.delaywheel.IfMissed")
    public static final String IF_MISSED = "CamelDelayIfMissed";

    @Metadata(description = "The window over which messages leave.", javaType = "java.time.Duration")
    public static final String SPREAD = "CamelDelaySpread";

    @Metadata(description = "A Pulsar Schema, a Class, a SchemaType or the name of one.", javaType = "Object")
    public static final String SCHEMA = "CamelDelaySchema";

    @Metadata(description = "The id of the message to cancel or move.", javaType = "io.delaywheel.DelayId")
    public static final String TARGET_ID = "CamelDelayTargetId";

    @Metadata(description = "Reported: the id of the message that a send stored or kept.", javaType = "String")
    public static final String ID = "CamelDelayId";

    @Metadata(description = "Reported: the due time of that message.", javaType = "java.time.Instant")
    public static final String DUE = "CamelDelayDue";

    @Metadata(
            description = "Reported: a Receipt.Outcome, CancelOutcome or RescheduleOutcome.",
            javaType = "java.lang.Enum")
    public static final String OUTCOME = "CamelDelayOutcome";

    private DelayHeaders() {}
}
