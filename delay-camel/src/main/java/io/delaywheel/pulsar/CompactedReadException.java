package io.delaywheel.pulsar;

import static java.util.Objects.requireNonNull;

import io.delaywheel.pulsar.internal.compacted.ScanException;
import org.jspecify.annotations.Nullable;

/** A compacted topic could not be read. Nothing was lost: the same reader can be called again. */
public final class CompactedReadException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** What went wrong. */
    public enum Reason {
        /** Freshness could not be checked in time, as when the broker is down. */
        NOT_FRESH,
        /** No permission, no such topic, another schema, a closed client, or a batch that cannot be decrypted. */
        REFUSED,
        /** The topic has more keys than {@link CompactedOptions#maxKeys()}. */
        TOO_MANY_KEYS,
        /** One key's value does not decode with the schema. */
        UNDECODABLE,
        /** The calling thread was interrupted. Its flag is set again. */
        INTERRUPTED,
        /** The keys, or a snapshot's values, do not fit in {@link CompactedOptions#maxMemoryBytes()} or the heap. */
        TOO_LARGE
    }

    private final Reason reason;

    CompactedReadException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    CompactedReadException(ScanException failure) {
        this(failure.reason(), requireNonNull(failure.getMessage()), failure.getCause());
        setStackTrace(failure.getStackTrace());
    }

    public Reason reason() {
        return reason;
    }
}
