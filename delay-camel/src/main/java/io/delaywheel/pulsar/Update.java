package io.delaywheel.pulsar;

import io.delaywheel.pulsar.CompactedReadException.Reason;
import io.delaywheel.spi.Text;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/** The latest state of one key: a value, a delete, or a value that does not decode. */
public final class Update<T> {

    private final String topic;
    private final KeyTable.Write<T> write;
    private final @Nullable T value;
    private final @Nullable CompactedReadException failure;

    private Update(String topic, KeyTable.Write<T> write, @Nullable T value, @Nullable CompactedReadException failure) {
        this.topic = topic;
        this.write = write;
        this.value = value;
        this.failure = failure;
    }

    /** @throws CompactedReadException if the broker could not be asked for the value's schema version */
    static <T> Update<T> decode(String topic, KeyTable.Write<T> write) {
        Message<T> message = write.message();
        if (write.isDelete() || message == null) {
            return new Update<>(topic, write, null, null);
        }
        try {
            return new Update<>(topic, write, message.getValue(), null);
        } catch (RuntimeException e) {
            String what = "key " + Text.quote(write.key()) + " on " + Text.quote(topic);
            if (isBrokerFault(e)) {
                throw new CompactedReadException(
                        Reason.NOT_FRESH, "Cannot fetch the schema of " + what + ". Check that the broker is up.", e);
            }
            // Only the kind of the error is named: a decoder's message may quote the payload.
            String why = "The value of " + what + " does not decode ("
                    + e.getClass().getSimpleName() + "). Publish a value that fits the schema, or delete the key.";
            return new Update<>(topic, write, null, new CompactedReadException(Reason.UNDECODABLE, why, e));
        }
    }

    private static boolean isBrokerFault(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PulsarClientException
                    || cause instanceof TimeoutException
                    || cause instanceof InterruptedException) {
                return true;
            }
        }
        return false;
    }

    /** The topic's full name. */
    public String topic() {
        return topic;
    }

    /** Pulsar's message key; in Base64 if it was sent as bytes. */
    public String key() {
        return write.key();
    }

    /**
     * The value, or null for a delete.
     *
     * @throws CompactedReadException if it does not decode; {@link #failure()} tells without throwing
     */
    public @Nullable T value() {
        if (failure != null) {
            throw failure;
        }
        return value;
    }

    public boolean isDeleted() {
        return write.isDelete();
    }

    /** Why the value does not decode, if it does not. */
    public Optional<CompactedReadException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Pulsar's message, for its properties, times and bytes. A delete that a compaction removed has none. */
    public Optional<Message<T>> message() {
        return Optional.ofNullable(write.message());
    }

    KeyTable.Write<T> write() {
        return write;
    }

    /** Leaves the value out, so that it stays out of logs. */
    @Override
    public String toString() {
        return "Update[" + Text.quote(key()) + (isDeleted() ? ", deleted" : failure != null ? ", undecodable" : "")
                + "]";
    }
}
