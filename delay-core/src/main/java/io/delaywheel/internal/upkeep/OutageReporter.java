package io.delaywheel.internal.upkeep;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.OutageTable;
import io.delaywheel.internal.tables.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Copies this instance's outages into the tables, where every instance can read why a destination is down. */
public final class OutageReporter {

    private static final Logger log = LoggerFactory.getLogger(OutageReporter.class);
    private static final int BATCH = 2_000;
    private static final long INTERVAL_MS = 1_000;

    private final Store store;
    private final LeaseKeeper leases;
    private final Map<Long, String> down;
    private final Map<Long, String> written = new HashMap<>();
    private @Nullable UUID writtenAs;
    private long nextMs = Long.MIN_VALUE;

    /** @param down a live view of the reasons, by the id of the destination */
    public OutageReporter(Store store, LeaseKeeper leases, Map<Long, String> down) {
        this.store = store;
        this.leases = leases;
        this.down = down;
    }

    /** Writes what has changed, if it is time. */
    public void keepUp() {
        if (store.clock().elapsedMs() >= nextMs) {
            nextMs = store.clock().elapsedMs() + INTERVAL_MS;
            write();
        }
    }

    /** Writes a batch of what has changed. With no change it runs no statement. */
    public void write() {
        UUID self = leases.self();
        if (!self.equals(writtenAs)) {
            writtenAs = self;
            written.clear();
        }
        Map<Long, String> reasons = new HashMap<>(down);
        List<Long> changed = Stream.concat(reasons.keySet().stream(), written.keySet().stream())
                .filter(id -> !Objects.equals(reasons.get(id), written.get(id)))
                .distinct()
                .limit(BATCH)
                .toList();
        if (changed.isEmpty() || !store.compatibility().has(Addition.OPERATORS)) {
            return;
        }
        try {
            store.database().runGuarded(session -> OutageTable.write(session, self, changed, reasons));
            changed.forEach(id -> written.compute(id, (key, before) -> reasons.get(key)));
        } catch (DataAccessException e) {
            log.debug("The outages could not be written, and it is tried again: {}", Text.reason(e));
        }
    }
}
