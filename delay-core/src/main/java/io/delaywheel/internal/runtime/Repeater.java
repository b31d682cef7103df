package io.delaywheel.internal.runtime;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Runs one step again and again, never two at a time. It interrupts none, since that would close an embedded database's files. */
interface Repeater {
    /**
     * Starts.
     *
     * @param step throws nothing, and returns how many milliseconds to wait. A negative wait is one that {@link #wake} does not cut short.
     */
    void start(LongSupplier step);

    /** Ends the wait or, if there is none that may be cut short, the next. */
    void wake();

    /** Starts no further step. */
    void dismiss();

    /** After {@link #dismiss}, waits for the last step. */
    void awaitEnd(Duration timeout) throws InterruptedException;

    /** The thread that it occupies, if any. */
    @Nullable
    Thread thread();
}
