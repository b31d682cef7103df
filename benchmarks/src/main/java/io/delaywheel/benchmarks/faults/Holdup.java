package io.delaywheel.benchmarks.faults;

/**
 * A time in which publishes that had already started were held up, while other instances could take their shards.
 * Nothing can call such a publish back, so without the broker's deduplication it may end as a late repeat.
 *
 * @param finding what such a repeat is counted as
 * @param sender an instance, or a node for all of its instances
 */
record Holdup(Finding finding, String sender, long publishedByMillis, long arrivedFromMillis) {

    /** The rest of a batch that was under way goes out just after the thaw. */
    private static final long REST_OF_BATCH_MILLIS = 1_000;

    /** An instance stood still past its lease. */
    static Holdup freeze(String instance, long startMillis, long endMillis) {
        return new Holdup(Finding.FROZEN_REPEAT, instance, endMillis + REST_OF_BATCH_MILLIS, startMillis);
    }

    /** A node's link to the broker kept what was sent, and passed it on from this time. */
    static Holdup stall(String node, long endMillis) {
        return new Holdup(Finding.STALLED_REPEAT, node, endMillis, endMillis);
    }

    boolean caught(Copy copy) {
        return (copy.instance().equals(sender) || copy.instance().startsWith(sender + "."))
                && copy.publishedMillis() <= publishedByMillis
                && copy.arrivedMillis() >= arrivedFromMillis;
    }
}
