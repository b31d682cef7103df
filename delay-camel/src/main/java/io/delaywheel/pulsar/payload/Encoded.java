package io.delaywheel.pulsar.payload;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import org.jspecify.annotations.Nullable;

/** A value as it is stored: its payload and, for a {@code SEPARATED} key-value schema, the key that goes with it. */
public final class Encoded {

    private final Payload payload;
    private final boolean separated;
    private final byte @Nullable [] separatedKey;

    private Encoded(Payload payload, boolean separated, byte @Nullable [] separatedKey) {
        this.payload = payload;
        this.separated = separated;
        this.separatedKey = separatedKey;
    }

    static Encoded of(Payload payload) {
        return new Encoded(payload, false, null);
    }

    static Encoded separated(Payload payload, byte @Nullable [] key) {
        return new Encoded(payload, true, key);
    }

    /**
     * The payload, to replace that of a stored message.
     *
     * @throws IllegalArgumentException if a part of the value belongs in the message key
     */
    public Payload payload() {
        if (separated) {
            throw new IllegalArgumentException("A SEPARATED KeyValue sets the message key, which cannot change once"
                    + " a message is stored. Send it under the same name with ifPending = REPLACE.");
        }
        return payload;
    }

    /**
     * Starts a message.
     *
     * @param key a {@code byte[]} for a binary key, null for none, or anything else for its text
     * @throws IllegalArgumentException if a key is given and the value has its own
     */
    public DelayedMessage.Builder toMessage(Destination to, Due due, @Nullable Object key) {
        if (separated && key != null) {
            throw new IllegalArgumentException(
                    "A SEPARATED KeyValue sets the message key itself. Leave the key out, or use INLINE.");
        }
        DelayedMessage.Builder message = DelayedMessage.builder(to, due, payload);
        Object chosen = separated ? separatedKey : key;
        if (chosen instanceof byte[] bytes) {
            return message.keyBytes(bytes);
        }
        return message.key(chosen == null ? null : chosen.toString());
    }
}
