package io.delaywheel.internal.scheduling;

import io.delaywheel.DelayId;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import java.util.Optional;
import java.util.UUID;

/**
 * Finds and locks single messages for callers.
 *
 * <p>It reads before it locks, and locks by primary key. So a caller leaves attempted messages to the engine, takes
 * its locks in the engine's order, and on MySQL locks no index gap when it finds nothing.
 */
public final class Lookups {

    private static final String SELECT = "SELECT " + MessageRow.WITHOUT_PAYLOAD + " FROM delay_message WHERE ";
    private static final String BY_HELD_NAME = SELECT + "name = ? AND name_slot = ?";

    private Lookups() {}

    public static Optional<MessageRow> find(Session session, DelayId id) {
        return Ids.parse(id.toString())
                .flatMap(own -> session.first(SELECT + "id = ?", MessageRow::read, own))
                .or(() -> session.first(SELECT + "source_id = ?", MessageRow::read, id.toString()));
    }

    /** The holder of a name, or else the latest message that held it. */
    static Optional<MessageRow> find(Session session, String name) {
        return holder(session, name).or(() -> formerHolder(session, name));
    }

    static Optional<MessageRow> holder(Session session, String name) {
        return session.first(BY_HELD_NAME, MessageRow::read, name, Ids.ZERO);
    }

    private static Optional<MessageRow> formerHolder(Session session, String name) {
        String order = "ORDER BY name DESC, name_slot DESC LIMIT 1";
        return session.first(SELECT + "name = ? AND name_slot > ? " + order, MessageRow::read, name, Ids.ZERO);
    }

    /** The message of an id as it is now. It is locked if it is pending or a series. */
    static Optional<MessageRow> lock(Session session, DelayId id) {
        return find(session, id).flatMap(seen -> lock(session, seen));
    }

    /** As {@link #lockHolder}, or else the latest message that held the name. */
    static Optional<MessageRow> lockByName(Session session, String name) {
        return lockHolder(session, name).or(() -> formerHolder(session, name).flatMap(seen -> lock(session, seen)));
    }

    /** The holder of a name as it is now. It is locked if it is pending or a series. */
    static Optional<MessageRow> lockHolder(Session session, String name) {
        UUID tried = null;
        while (true) {
            Optional<MessageRow> seen = holder(session, name);
            if (seen.isEmpty()) {
                return seen;
            }
            if (seen.get().id().equals(tried)) {
                return lockLatestHolder(session, name);
            }
            Optional<MessageRow> current =
                    lockWhileNamed(session, seen.get(), name).filter(MessageRow::holdsName);
            if (current.isPresent()) {
                return current;
            }
            tried = seen.get().id();
        }
    }

    /** Locks the holder of a name that plain reads cannot see, because the caller's snapshot is older. */
    static Optional<MessageRow> lockLatestHolder(Session session, String name) {
        NameLocking.of(session).shieldName(session, name);
        return session.first(BY_HELD_NAME + " FOR UPDATE", MessageRow::read, name, Ids.ZERO);
    }

    /** The transaction that is waited for may rename the row; see {@link LongestWait}. */
    private static Optional<MessageRow> lockWhileNamed(Session session, MessageRow seen, String name) {
        String sql = "SELECT %s FROM %s WHERE id = ? AND name = ? FOR UPDATE"
                .formatted(MessageRow.WITHOUT_PAYLOAD, session.dialect().byPrimaryKey("delay_message", "m"));
        return seen.isOpen() ? session.first(sql, MessageRow::read, seen.id(), name) : Optional.of(seen);
    }

    private static Optional<MessageRow> lock(Session session, MessageRow seen) {
        return seen.isOpen()
                ? session.first(SELECT + "id = ? FOR UPDATE", MessageRow::read, seen.id())
                : Optional.of(seen);
    }
}
