package io.delaywheel;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the wheel knows of a message, apart from its payload.
 *
 * @param scheduledAt when it was scheduled, or last given a due time that was already past; after replacements, when the
 *     first message under its name was
 * @param payloadSize the payload's length in bytes
 * @param parkReason why it is parked; null in any other state
 * @param series null unless this stands for a series, whose next occurrence is then at {@code due}
 */
public record StoredMessage(
        DelayId id,
        Destination to,
        Instant due,
        State state,
        @Nullable String name,
        @Nullable String tag,
        Metadata metadata,
        @Nullable Duration expires,
        Instant scheduledAt,
        int payloadSize,
        @Nullable String parkReason,
        @Nullable StoredSeries series) {

    /** A single message. */
    public StoredMessage(
            DelayId id,
            Destination to,
            Instant due,
            State state,
            @Nullable String name,
            @Nullable String tag,
            Metadata metadata,
            @Nullable Duration expires,
            Instant scheduledAt,
            int payloadSize,
            @Nullable String parkReason) {
        this(id, to, due, state, name, tag, metadata, expires, scheduledAt, payloadSize, parkReason, null);
    }

    /** Where a stored message stands. */
    public enum State {
        /** No publish was attempted, so it can be cancelled, moved and replaced. */
        PENDING,
        /** A publish was attempted and is repeated until the broker acknowledges it. */
        ATTEMPTED,
        /** It can never be sent as it is, and waits for an operator to retry or discard it. */
        PARKED
    }
}
