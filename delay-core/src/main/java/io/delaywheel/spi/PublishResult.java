package io.delaywheel.spi;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What became of one attempt to publish a message.
 *
 * @param reason the cause on one line; empty when acknowledged
 * @param brokerId where the broker has stored the message. History keeps its {@code toString()}, which is not called
 *     otherwise. It plays no part in {@link #equals}, so any acknowledgement equals {@link #ACKNOWLEDGED}.
 */
public record PublishResult(
        Status status, String reason, @Nullable Object brokerId) {

    /** The broker stored the message. */
    public static final PublishResult ACKNOWLEDGED = new PublishResult(Status.ACKNOWLEDGED, "", null);

    /** A result without the broker's id. */
    public PublishResult(Status status, String reason) {
        this(status, reason, null);
    }

    /** The four ways in which an attempt ends. */
    public enum Status {
        /** The broker stored the message. */
        ACKNOWLEDGED,
        /** This attempt certainly stored nothing, and another may succeed. */
        NOT_SENT,
        /** The broker may or may not have stored the message. */
        UNKNOWN,
        /** The message itself is at fault, and no further attempt can succeed. */
        REJECTED
    }

    /** An attempt that certainly stored nothing. */
    public static PublishResult notSent(String reason) {
        return new PublishResult(Status.NOT_SENT, reason, null);
    }

    /** An attempt that may have stored the message. */
    public static PublishResult unknown(String reason) {
        return new PublishResult(Status.UNKNOWN, reason, null);
    }

    /** A message that can never be sent as it is. */
    public static PublishResult rejected(String reason) {
        return new PublishResult(Status.REJECTED, reason, null);
    }

    /** The broker stored the message under an id. */
    public static PublishResult acknowledged(Object brokerId) {
        return new PublishResult(Status.ACKNOWLEDGED, "", brokerId);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PublishResult result
                && status == result.status
                && Objects.equals(reason, result.reason);
    }

    @Override
    public int hashCode() {
        return Objects.hash(status, reason);
    }
}
