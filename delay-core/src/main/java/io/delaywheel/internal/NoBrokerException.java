package io.delaywheel.internal;

import org.slf4j.event.Level;

/**
 * No broker has been seen at the configured address yet. The log has one warning for that, so whoever meets it adds none.
 *
 * <p>Internal: it is public for the other modules, and may change.
 */
public final class NoBrokerException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    public NoBrokerException(String message) {
        super(message);
    }

    /** Whether it is the cause in a text that holds a {@link Text#reason}. Failures reach listeners and health as such texts. */
    public static boolean isCauseIn(String failure) {
        return failure.contains(NoBrokerException.class.getSimpleName() + ": ");
    }

    /** The level at which to log such a text. */
    public static Level levelOf(String failure, Level usual) {
        return isCauseIn(failure) ? Level.DEBUG : usual;
    }
}
