package io.delaywheel.pulsar;

/** What a {@link CompactedListener} calls, one call at a time, on the listener's own thread. It says what becomes of a call that does not return. */
@FunctionalInterface
public interface CompactedHandler<T> {

    /**
     * Takes a key's latest value, or its delete. If this throws, other keys go on, and the key is handed over again after
     * a pause, with whatever its latest state is by then.
     */
    void onUpdate(Update<T> update) throws Exception;

    /** Called once, when every key that was live at the start has been handed over; with a checkpoint, once after each takeover. */
    default void onCaughtUp() {}

    /**
     * Called in place of {@link #onUpdate} for a value that does not decode, which makes any earlier value of its key
     * stale. It has been logged and counted, and is not tried again. With a checkpoint, it comes again if this
     * throws, and after each restart or takeover.
     */
    default void onUndecodable(Update<T> update) {}

    /** Called each time that freshness cannot be checked. It has been logged, and the listener keeps trying. */
    default void onReadFailure(RuntimeException failure) {}
}
