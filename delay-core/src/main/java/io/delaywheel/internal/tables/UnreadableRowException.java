package io.delaywheel.internal.tables;

import org.jspecify.annotations.Nullable;

/** A stored row is missing, or holds what this code cannot decode. The message names the row and the fix. */
public final class UnreadableRowException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    public UnreadableRowException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
