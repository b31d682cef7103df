package io.delaywheel.internal.lease;

import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Leases;
import java.util.Collection;
import java.util.List;

/** Keeps an instance from writing to a shard that it no longer owns. */
public final class Fence {

    private Fence() {}

    /**
     * Checks leases under their rows' locks, which the session then holds until it ends. A lease that fails is lost.
     *
     * @return whether all passed
     */
    public static boolean hold(Session session, Collection<Lease> leases) {
        List<Leases.Shard> held =
                Leases.fence(session, leases.stream().map(Lease::row).toList());
        leases.stream().filter(lease -> !held.contains(lease.row())).forEach(Lease::lose);
        return held.size() == leases.size();
    }
}
