package io.delaywheel.pulsar.internal.compacted;

import java.util.function.BooleanSupplier;

/** The freshness check of one reader: it brings a {@link KeyTable} up to the end of its topic. */
public interface Scan {

    /** Opens the scan of a reader, which {@code follows} its topic if a thread of its own keeps reading. */
    static <T> Scan of(ReaderSetup<T> setup, KeyTable<T> table, boolean follows) {
        return setup.client().get() instanceof StandInBroker broker
                ? new StandInScan<>(setup, table, broker.open(setup.topic(), setup.schema(), follows))
                : new TopicScan<>(setup, table);
    }

    /** Throws a {@link ScanException} if the end is not reached. */
    void check(BooleanSupplier closed);

    /** Makes the next check read the topic from its start. */
    void disconnect();

    /** Runs a signal once there is something new. It is the same signal each time. */
    void whenReadable(Runnable signal);

    void close();
}
