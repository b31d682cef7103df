package io.delaywheel.benchmarks.app;

/** The kinds of message that are measured. */
public enum Shape {
    /** 256 bytes and nothing else. */
    BARE,
    /** The same with one of 10,000 keys. */
    KEYED,
    /** What applications send: about 256 bytes of JSON, a name and a key of its own, and one of 10,000 tags. */
    NAMED,
    /** A named message that repeats daily, from its due time on. */
    SERIES,

    /** 5,000,000 bytes, which is just under a stock broker's limit. */
    LARGE;

    public boolean isNamed() {
        return this == NAMED || this == SERIES;
    }
}
