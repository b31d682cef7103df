package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.pulsar.CompactedReadException;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import org.jspecify.annotations.Nullable;

/** A read that failed. The reader turns it into the {@link CompactedReadException} that its caller gets. */
public final class ScanException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final Reason reason;

    ScanException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
