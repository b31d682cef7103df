package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.spi.Checkpoint;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SchemaSerializationException;
import org.jspecify.annotations.Nullable;

/**
 * What one write says of its key: a value, a delete, or a value that does not decode. It copies what it needs, since
 * Pulsar's message is several times as large as a typical value.
 *
 * @param publishMillis zero if unknown
 * @param eventMillis zero if unknown
 * @param mark see {@link #markOf}
 */
public record KeyState<T>(
        String topic,
        String key,
        boolean isDeleted,
        @Nullable T value,
        @Nullable RuntimeException decodingError,
        Map<String, String> properties,
        long publishMillis,
        long eventMillis,
        long mark) {

    /** The delete of a key that the topic holds no trace of. */
    static <T> KeyState<T> gone(String topic, String key) {
        return new KeyState<>(topic, key, true, null, null, Map.of(), 0, 0, Checkpoint.NO_MARK);
    }

    /** Fails only if the broker cannot be asked for the value's schema version. */
    public static <T> KeyState<T> decode(String topic, String key, Message<T> message) throws PulsarClientException {
        if (isDelete(message)) {
            return of(topic, key, message, null, null);
        }
        if (EncryptedMessages.isStillEncrypted(message)) {
            return of(topic, key, message, null, new EncryptedMessages.NoKeyToDecryptException());
        }
        try {
            T value = message.getValue();
            return value != null
                    ? of(topic, key, message, value, null)
                    : of(topic, key, message, null, new SchemaSerializationException("It decodes to null."));
        } catch (OutOfMemoryError e) {
            throw e;
        } catch (Throwable e) {
            if (isBrokerFault(e)) {
                throw CheckDeadline.asClientException(e);
            }
            // A schema of the user's can throw anything for one value, and would do so at every read.
            return undecodable(
                    topic,
                    key,
                    message,
                    e instanceof RuntimeException known ? known : new SchemaSerializationException(e));
        }
    }

    public static <T> KeyState<T> undecodable(String topic, String key, Message<T> message, RuntimeException cause) {
        return of(topic, key, message, null, cause);
    }

    /** Only the key of a value. */
    KeyState<T> withoutContent() {
        return new KeyState<>(topic, key, isDeleted, null, null, Map.of(), 0, 0, Checkpoint.NO_MARK);
    }

    /**
     * What tells a message from any other of its key: a hash of its place and its publish time, both of which a compaction
     * keeps. The time tells a topic that was made anew elsewhere from the old one. Checkpoints store it, so it cannot change.
     */
    static long markOf(Message<?> message) {
        long mark = mix(0, message.getPublishTime());
        if (message.getMessageId() instanceof MessageIdAdv id) {
            mark = mix(mix(mark, id.getLedgerId()), id.getEntryId());
            mark = mix(mix(mark, Math.max(0, id.getBatchIndex())), id.getPartitionIndex());
        }
        return mark == Checkpoint.NO_MARK ? 1 : mark;
    }

    private static long mix(long hash, long part) {
        long product = (hash + part) * 0x9E3779B97F4A7C15L;
        return product ^ (product >>> 32);
    }

    /** The compactor's own rule. */
    static boolean isDelete(Message<?> message) {
        return message.size() == 0;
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

    private static <T> KeyState<T> of(
            String topic, String key, Message<T> message, @Nullable T value, @Nullable RuntimeException decodingError) {
        return new KeyState<>(
                topic,
                key,
                isDelete(message),
                value,
                decodingError,
                message.getProperties(),
                message.getPublishTime(),
                message.getEventTime(),
                markOf(message));
    }
}
