package io.delaywheel;

import java.io.Serial;

/** The wheel's tables are of another version than this code can work with. */
public final class SchemaVersionException extends IllegalStateException {

    @Serial
    private static final long serialVersionUID = 1L;

    /** @param message the cause and the fix */
    public SchemaVersionException(String message) {
        super(message);
    }
}
