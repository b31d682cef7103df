package io.delaywheel.internal.upkeep;

import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.internal.tables.Store;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Writes the revision of this code into the instance's row, apart from the heartbeat, which no addition may stop. It
 * looks at the tables again when the instance has joined anew, as after a restore, and once a minute.
 */
public final class RevisionAnnouncer {

    private static final long INTERVAL_NS = TimeUnit.MINUTES.toNanos(1);

    private final Store store;
    private final LeaseKeeper leases;
    private @Nullable UUID lookedAs;
    private long lookedNs;
    private boolean announced;

    public RevisionAnnouncer(Store store, LeaseKeeper leases) {
        this.store = store;
        this.leases = leases;
    }

    /** Does what is left to do, which is mostly nothing. */
    public void keepUp() {
        UUID self = leases.self();
        if (!self.equals(lookedAs) || System.nanoTime() - lookedNs > INTERVAL_NS) {
            lookedAs = self;
            lookedNs = System.nanoTime();
            announced = false;
            store.database().guarded(store.compatibility()::lookAgain);
        }
        if (!announced && store.compatibility().has(Addition.INSTANCE_REVISION)) {
            // If the statement fails, it waits for the next look.
            announced = true;
            announced = store.database().guarded(session -> Leases.announce(session, self));
        }
    }
}
