package io.delaywheel;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.Checks;
import io.delaywheel.internal.Schemas;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message to schedule. Make one with {@link #builder}.
 *
 * @param name the caller's own handle, unique among pending messages
 * @param tag the caller's label for a group of messages
 * @param ifPending what to do when {@code name} is taken
 * @param longestWait with {@link IfPending#REPLACE}, the latest due time, counted from the first send under the name
 * @param expires how late the message may leave before it is dropped instead; null for never
 * @param repeat the rule of a series, whose {@code due} is a delay of zero; null for a single message
 * @param spread the window by a share of which it leaves later; null for none
 */
public record DelayedMessage(
        Destination to,
        Due due,
        Payload payload,
        Metadata metadata,
        @Nullable String name,
        @Nullable String tag,
        IfPending ifPending,
        @Nullable Duration longestWait,
        @Nullable Duration expires,
        @Nullable Repeat repeat,
        @Nullable Duration spread) {

    /** @throws IllegalArgumentException if a value is out of its limits, or the values contradict each other */
    public DelayedMessage {
        if (name != null) {
            Checks.label("name", name);
        } else if (ifPending != IfPending.KEEP_IF_EQUAL) {
            throw new IllegalArgumentException(
                    "ifPending is " + ifPending + " but the message has no name. Give it one.");
        }
        if (tag != null) {
            Checks.label("tag", tag);
        }
        if (longestWait != null) {
            Checks.duration("longest wait", longestWait);
            if (ifPending != IfPending.REPLACE) {
                throw new IllegalArgumentException("A longest wait needs a name and ifPending = REPLACE.");
            }
        }
        if (expires != null && Checks.duration("expiry", expires).toMillis() == 0) {
            throw new IllegalArgumentException("An expiry of zero would drop the message even when it is on time."
                    + " Give the lateness that you can accept, or none.");
        }
        if (repeat != null) {
            checkSeries(due, name, longestWait);
        }
        if (spread != null) {
            Checks.duration("spread", spread);
        }
        Schemas.check(payload.schema());
        if (payload.bytes() == null && metadata.key() == null) {
            throw new IllegalArgumentException(
                    "A null payload deletes a key of a compacted topic, but this message has no key. Give a key or a payload.");
        }
    }

    /** A single message with no spread. */
    public DelayedMessage(
            Destination to,
            Due due,
            Payload payload,
            Metadata metadata,
            @Nullable String name,
            @Nullable String tag,
            IfPending ifPending,
            @Nullable Duration longestWait,
            @Nullable Duration expires) {
        this(to, due, payload, metadata, name, tag, ifPending, longestWait, expires, null, null);
    }

    private static void checkSeries(Due due, @Nullable String name, @Nullable Duration longestWait) {
        if (name == null) {
            throw new IllegalArgumentException(
                    "A series needs a name, by which it is found and cancelled. Give it one.");
        }
        if (!due.equals(Due.after(Duration.ZERO))) {
            throw new IllegalArgumentException("The message has both a rule and a due time. Give one of them;"
                    + " Repeat.every takes the first time.");
        }
        if (longestWait != null) {
            throw new IllegalArgumentException(
                    "A series has no longest wait, since its rule gives its times. Leave it out.");
        }
    }

    /** Starts a series, which also needs a name. */
    public static Builder series(Destination to, Repeat repeat, Payload payload) {
        return new Builder(to, Due.after(Duration.ZERO), payload).repeat(repeat);
    }

    /** Starts a message from its three required parts. */
    public static Builder builder(Destination to, Due due, Payload payload) {
        return new Builder(to, due, payload);
    }

    /** An upper bound of the size on the wire, in bytes, which is what the size limit counts. */
    public long size() {
        return payload.size() + metadata.size();
    }

    /** Collects the optional parts of a message. A null argument leaves a part out. */
    public static final class Builder {
        private final Destination to;
        private final Due due;
        private final Payload payload;
        private final Map<String, String> properties = new LinkedHashMap<>();
        private @Nullable String key;
        private boolean binaryKey;
        private byte @Nullable [] orderingKey;
        private @Nullable Instant eventTime;
        private @Nullable String name;
        private @Nullable String tag;
        private IfPending ifPending = IfPending.KEEP_IF_EQUAL;
        private @Nullable Duration longestWait;
        private @Nullable Duration expires;
        private @Nullable Repeat repeat;
        private @Nullable Duration spread;

        private Builder(Destination to, Due due, Payload payload) {
            this.to = requireNonNull(to, "to");
            this.due = requireNonNull(due, "due");
            this.payload = requireNonNull(payload, "payload");
        }

        /** Pulsar's message key. Messages of one destination and key arrive in due order. */
        public Builder key(@Nullable String key) {
            this.key = key;
            this.binaryKey = false;
            return this;
        }

        /** A binary message key. */
        public Builder keyBytes(byte[] key) {
            this.key = Base64.getEncoder().encodeToString(key);
            this.binaryKey = true;
            return this;
        }

        /** Pulsar's ordering key, which Key_Shared subscriptions prefer to the key. */
        public Builder orderingKey(byte @Nullable [] orderingKey) {
            this.orderingKey = orderingKey;
            return this;
        }

        /** Pulsar's event time. */
        public Builder eventTime(@Nullable Instant eventTime) {
            this.eventTime = eventTime;
            return this;
        }

        /** Adds a property. */
        public Builder property(String name, String value) {
            properties.put(name, value);
            return this;
        }

        /** Adds properties. */
        public Builder properties(Map<String, String> properties) {
            this.properties.putAll(properties);
            return this;
        }

        /** The caller's own handle, unique among pending messages. */
        public Builder name(@Nullable String name) {
            this.name = name;
            return this;
        }

        /** The caller's label for a group of messages. */
        public Builder tag(@Nullable String tag) {
            this.tag = tag;
            return this;
        }

        /** What to do when the name is taken. */
        public Builder ifPending(IfPending ifPending) {
            this.ifPending = requireNonNull(ifPending, "ifPending");
            return this;
        }

        /** With {@link IfPending#REPLACE}, the latest due time, counted from the first send under the name. */
        public Builder longestWait(@Nullable Duration longestWait) {
            this.longestWait = longestWait;
            return this;
        }

        /** How late the message may leave before it is dropped instead. */
        public Builder expires(@Nullable Duration expires) {
            this.expires = expires;
            return this;
        }

        /** Makes it a series. The due time must then be a delay of zero, as {@link DelayedMessage#series} has it. */
        public Builder repeat(@Nullable Repeat repeat) {
            this.repeat = repeat;
            return this;
        }

        /** Moves the due time later by a share of this window, which follows from the key, or else from the name. */
        public Builder spread(@Nullable Duration spread) {
            this.spread = spread;
            return this;
        }

        /**
         * Checks the values and puts them together.
         *
         * @throws IllegalArgumentException if a value is out of its limits, or the values contradict each other
         */
        public DelayedMessage build() {
            Metadata metadata = new Metadata(key, binaryKey, orderingKey, eventTime, properties);
            return new DelayedMessage(
                    to, due, payload, metadata, name, tag, ifPending, longestWait, expires, repeat, spread);
        }
    }
}
