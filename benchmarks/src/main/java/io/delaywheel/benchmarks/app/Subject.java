package io.delaywheel.benchmarks.app;

import java.util.List;

/** A measured system, inside its application JVM. It is thread-safe. */
public interface Subject extends AutoCloseable {

    /** Stores one message durably, in a transaction of its own where the system has transactions. */
    void schedule(Probe probe) throws Exception;

    /** Stores many messages durably, in the system's quickest way. */
    void scheduleAll(List<Probe> probes) throws Exception;

    /** Keeps due messages back, or lets them go again. Only systems with a database can. */
    default void hold(String topic, boolean held) {
        throw new UnsupportedOperationException("This system cannot keep messages back.");
    }

    @Override
    void close();
}
