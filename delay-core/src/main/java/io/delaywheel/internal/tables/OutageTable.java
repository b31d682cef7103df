package io.delaywheel.internal.tables;

import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** The statements of {@code delay_outage}. Each instance writes its own rows. */
public final class OutageTable {

    private static final Table TABLE = Table.of("delay_outage", "instance UUID, destination BIGINT, reason TEXT");
    private static final Table KEY = Table.of("delay_outage", "instance UUID, destination BIGINT");

    private OutageTable() {}

    /** Replaces an instance's rows for some destinations with those that are still down. */
    public static void write(Session session, UUID instance, List<Long> destinations, Map<Long, String> reasons) {
        session.dialect()
                .deleteRows(
                        session,
                        KEY,
                        destinations.stream()
                                .map(id -> new Object[] {instance, id})
                                .toList());
        session.dialect()
                .insertRows(
                        session,
                        TABLE,
                        destinations.stream()
                                .filter(reasons::containsKey)
                                .map(id -> new Object[] {instance, id, reasons.get(id)})
                                .toList());
    }

    /** One reason for each destination that a living instance cannot publish to. */
    public static Map<Long, String> reasons(Session session, long nowMs) {
        return session.query("""
                SELECT destination, MIN(reason) FROM delay_outage
                WHERE instance IN (SELECT id FROM delay_instance WHERE seen + lease_ms > ?) GROUP BY destination""", row -> Map.entry(row.nextLong(), row.nextText()), nowMs).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Deletes some rows of instances that are gone, and tells whether more may be left. */
    public static boolean prune(Session session, int limit) {
        List<Object[]> keys = session.query(
                "SELECT instance, destination FROM delay_outage WHERE instance NOT IN (SELECT id FROM delay_instance) LIMIT ?",
                row -> new Object[] {row.nextId(), row.nextLong()},
                limit);
        if (!keys.isEmpty()) {
            session.dialect().deleteFreeRows(session, KEY, keys);
        }
        return keys.size() == limit;
    }
}
