package io.delaywheel.internal;

/** The two kinds of time that the wheel goes by. Neither costs a round trip. */
public interface WheelClock {

    /** The database's time as estimated, in epoch milliseconds. It goes backward only after a step of that clock. */
    long nowMs();

    /** Milliseconds from an arbitrary origin that never go backward, for leases and back-off. */
    long elapsedMs();
}
