package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Operations;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.lease.Fence;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.UnreadableRowException;
import io.delaywheel.internal.wheel.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the next message of some lanes without claiming it, and removes the stale pointers that stand in for one. */
final class LookTransaction {

    private static final Logger log = LoggerFactory.getLogger(LookTransaction.class);
    private static final int POINTERS = 400;

    private LookTransaction() {}

    /** @param lanes for each destination, the lease on the shard to look at */
    static Map<Long, NextMessage> run(Store store, Session session, Map<Long, Lease> lanes) {
        RowAccess access = RowAccess.of(session);
        int most = Math.max(2, POINTERS / lanes.size());
        List<NearEnd.Ask> asks = lanes.entrySet().stream()
                .map(lane ->
                        new NearEnd.Ask(new Lane(lane.getKey(), lane.getValue().shard()), most, Floor.BOTTOM))
                .toList();
        Map<Lane, NearEnd> ends = access.nearEnds(session, asks, Heads.NONE, null);
        Map<UUID, MessageRow> rows = Messages.describe(
                session,
                ends.values().stream()
                        .flatMap(end -> end.entries().stream())
                        .map(Entry::id)
                        .toList());
        Map<Long, Operations.Flow> flows = Flows.read(session, List.copyOf(lanes.keySet()));

        Map<Long, NextMessage> next = new HashMap<>();
        List<Entry> stale = new ArrayList<>();
        ends.forEach((lane, end) -> {
            List<MessageRow> found = end.entries().stream()
                    .flatMap(entry -> Stream.ofNullable(rows.get(entry.id()))
                            .filter(row -> row.version() <= entry.pointer().version()))
                    .toList();
            NextMessage.Finding finding = NextMessage.Finding.MESSAGE;
            if (found.isEmpty()) {
                stale.addAll(end.entries());
                finding = end.entries().size() < most ? NextMessage.Finding.NOTHING : NextMessage.Finding.LOOK_AGAIN;
            }
            next.put(
                    lane.destination(),
                    new NextMessage(
                            finding,
                            firstSchema(store, session, found),
                            requireNonNull(flows.get(lane.destination()))));
        });
        if (!stale.isEmpty() && Fence.hold(session, Set.copyOf(lanes.values()))) {
            access.deletePointers(session, Level.SECONDS, stale);
        }
        return next;
    }

    private static @Nullable PayloadSchema firstSchema(Store store, Session session, List<MessageRow> rows) {
        for (MessageRow row : rows) {
            try {
                return store.catalog().schema(session, row.schemaId());
            } catch (UnreadableRowException e) {
                log.debug("Message {} will be parked when it is claimed", row.id(), e);
            }
        }
        return null;
    }
}
