package io.delaywheel;

/** A call fits no wheel, or several, and has done nothing. The message names the fix. */
public final class NoWheelException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    /** Takes the cause and the fix, in words. */
    public NoWheelException(String message) {
        super(message);
    }
}
