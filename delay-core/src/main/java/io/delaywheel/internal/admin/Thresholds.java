package io.delaywheel.internal.admin;

/**
 * The sizes at which an inspection changes its ways.
 *
 * @param budget the rows that a timeline may sample on each level
 * @param largeRows the rows on the finest level above which a destination is probed and sampled, and not read whole
 * @param deadRows the deleted rows that an old snapshot has to keep before it is reported
 */
record Thresholds(int budget, int largeRows, int deadRows) {

    /** The budget is enough for one whole shard of sixteen million messages. */
    static final Thresholds DEFAULTS = new Thresholds(250_000, 5_000, 50_000);
}
