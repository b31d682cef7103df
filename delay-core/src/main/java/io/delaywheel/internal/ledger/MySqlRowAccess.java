package io.delaywheel.internal.ledger;

import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** On MySQL and MariaDB the lock on a row does not cover its entry in the index of names. */
final class MySqlRowAccess extends RowAccess {

    static final RowAccess INSTANCE = new MySqlRowAccess();

    private MySqlRowAccess() {}

    /** A caller that reuses a name also locks the next entry of the index of names, though not that entry's row. */
    @Override
    Set<UUID> undeletable(Session session, List<Claimed> locked) {
        List<UUID> named = locked.stream()
                .filter(message -> message.delivery().name() != null)
                .map(message -> message.pointer().id())
                .toList();
        Set<UUID> blocked = new HashSet<>(named);
        for (Dialect.IdMatch match : session.dialect().matchIds(named)) {
            String sql = """
                    SELECT n.id FROM delay_message m FORCE INDEX (PRIMARY)
                    STRAIGHT_JOIN delay_message n FORCE INDEX (delay_message_name) ON n.name = m.name AND n.name_slot = m.name_slot
                    WHERE m.%s FOR UPDATE SKIP LOCKED""".formatted(match.condition());
            session.query(sql, Row::nextId, match.arguments().toArray()).forEach(blocked::remove);
        }
        return blocked;
    }
}
