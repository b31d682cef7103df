package io.delaywheel.pulsar;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import io.delaywheel.pulsar.internal.compacted.EncryptedMessages;
import io.delaywheel.pulsar.internal.compacted.KeyState;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The latest state of one key: a value, a delete, or a value that does not decode. */
public final class Update<T> {

    private final KeyState<T> state;

    Update(KeyState<T> state) {
        this.state = state;
    }

    KeyState<T> state() {
        return state;
    }

    /** The topic's full name. */
    public String topic() {
        return state.topic();
    }

    /** Pulsar's message key; in Base64 if it was sent as bytes. */
    public String key() {
        return state.key();
    }

    /**
     * The value, or null for a delete.
     *
     * @throws CompactedReadException if it does not decode; {@link #failure()} tells without throwing
     */
    public @Nullable T value() {
        RuntimeException decodingError = state.decodingError();
        if (decodingError != null) {
            throw asFailure(decodingError);
        }
        return state.value();
    }

    /** Whether the key is gone. Pulsar takes any empty payload for a delete, also the string {@code ""}. */
    public boolean isDeleted() {
        return state.isDeleted();
    }

    /** Why the value does not decode, if it does not. */
    public Optional<CompactedReadException> failure() {
        return Optional.ofNullable(state.decodingError()).map(this::asFailure);
    }

    /** Names only the kind of the error, because a decoder's message may quote the payload. */
    private CompactedReadException asFailure(RuntimeException cause) {
        String fix = cause instanceof EncryptedMessages.NoKeyToDecryptException
                ? EncryptedMessages.FIX
                : "Publish a value that fits the schema, or delete the key.";
        return new CompactedReadException(
                Reason.UNDECODABLE,
                "The value of key " + Text.quote(key()) + " on " + Text.quote(topic()) + " does not decode ("
                        + cause.getClass().getSimpleName()
                        + "). " + fix,
                cause);
    }

    /** The properties of the message. */
    public Map<String, String> properties() {
        return state.properties();
    }

    /** When the message was published, by its producer's clock. Unknown for a delete that a compaction removed. */
    public Optional<Instant> publishTime() {
        return instant(state.publishMillis());
    }

    /** The event time of the message, if its producer set one. */
    public Optional<Instant> eventTime() {
        return instant(state.eventMillis());
    }

    private static Optional<Instant> instant(long millis) {
        return millis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis));
    }

    /** Leaves the value out, so that it stays out of logs. */
    @Override
    public String toString() {
        return "Update[" + Text.quote(key())
                + (isDeleted() ? ", deleted" : state.decodingError() != null ? ", undecodable" : "") + "]";
    }
}
