package io.delaywheel.spi;

/**
 * What became of one attempt to publish a message.
 *
 * @param reason the cause on one line; empty when acknowledged
 */
public record PublishResult(Status status, String reason) {

    /** The broker stored the message. */
    public static final PublishResult ACKNOWLEDGED = new PublishResult(Status.ACKNOWLEDGED, "");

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
        return new PublishResult(Status.NOT_SENT, reason);
    }

    /** An attempt that may have stored the message. */
    public static PublishResult unknown(String reason) {
        return new PublishResult(Status.UNKNOWN, reason);
    }

    /** A message that can never be sent as it is. */
    public static PublishResult rejected(String reason) {
        return new PublishResult(Status.REJECTED, reason);
    }
}
