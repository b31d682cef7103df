package io.delaywheel.internal.scheduling;

import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** How a caller takes and locks a name, which differs between databases. This class is the plain way, which H2 takes. */
class NameLocking {

    private static final NameLocking PLAIN = new NameLocking();

    static NameLocking of(Session session) {
        return switch (session.dialect().kind()) {
            case H2 -> PLAIN;
            case POSTGRESQL -> PostgresNameLocking.INSTANCE;
            case MYSQL -> MySqlNameLocking.INSTANCE;
        };
    }

    /** Whether a clash on a unique index is free of side effects, so that looking first is not worth a statement. */
    boolean clashesAreHarmless() {
        return false;
    }

    /** Whether a replacement locks the holder through the index of names, and not first by its id. */
    boolean replacesByName() {
        return false;
    }

    /** Keeps the locks that a caller is about to take on a name from holding up messages that have none. */
    void shieldName(Session session, String name) {}

    /** As {@link Lookups#lockLatestHolder}, for a series, which is kept or replaced in its row and leaves the name as it is. */
    Optional<MessageRow> lockLatestRow(Session session, String name) {
        return Lookups.lockLatestHolder(session, name);
    }

    /** Inserts a message's row, unless its name is taken. */
    boolean insertMessageRow(Session session, MessageRow message) {
        return session.dialect().insertIfAbsent(session, MessageRow.TABLE, message.values());
    }

    /** Inserts a message with its pointer, unless its name is taken. */
    boolean insertMessage(Session session, MessageRow message, Level level, Pointer pointer) {
        // The pointer goes first: if the second statement fails and the caller commits anyway, a pointer without a
        // message is merely stale, whereas a message without a pointer would never leave.
        session.update(Pointers.table(level).insertOne(), Pointers.values(pointer));
        if (insertMessageRow(session, message)) {
            return true;
        }
        Pointers.delete(session, level, List.of(pointer));
        return false;
    }

    /** The most names that {@link #insertNamed} takes. H2 runs in the caller's process, and gains little by bulk. */
    int namesAtOnce() {
        return 1;
    }

    /** Those of some names that should be kept out of {@link #insertNamed}. */
    Set<String> namesToTakeSingly(Session session, Set<String> names) {
        return Set.of();
    }

    /**
     * Inserts rows with different names and rising ids, without their pointers. It takes the names in that order.
     *
     * @return the locked holder for the id of each row that was left out; nothing if no row was stored, and each has
     *     to be sent singly
     */
    Optional<Map<UUID, MessageRow>> insertNamed(Session session, List<MessageRow> rows) {
        return Optional.empty();
    }
}
