package io.delaywheel.benchmarks.faults;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The servers of a run. */
enum SetUp {
    /** One broker, and one database server. */
    SINGLE,
    /** A Pulsar cluster, with intake and a compacted table beside the workload. */
    CLUSTER,
    /** PostgreSQL with a synchronous standby. */
    STANDBY,
    /** Three database servers behind a routing data source. */
    TENANTS;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    int databases() {
        return this == TENANTS ? 3 : 1;
    }

    /** The faults that can strike it. */
    List<Fault> kinds() {
        return Arrays.stream(Fault.values())
                .filter(fault -> switch (fault) {
                    case BUNDLE_MOVE -> this == CLUSTER;
                    case PROMOTE -> this == STANDBY;
                    case DATABASE_OUTAGE -> this == TENANTS;
                    case DATABASE_RESTART -> this != TENANTS;
                    default -> true;
                })
                .toList();
    }
}
