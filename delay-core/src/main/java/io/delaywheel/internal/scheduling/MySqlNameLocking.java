package io.delaywheel.internal.scheduling;

import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import java.util.UUID;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.QueryTimeoutException;

/** On MySQL and MariaDB a lock on a name also covers a gap in its index, where other messages would go. */
final class MySqlNameLocking extends NameLocking {

    static final NameLocking INSTANCE = new MySqlNameLocking();

    private static final int NAME_SLOT =
            MessageRow.TABLE.columns().indexOf(new Table.Column("name_slot", Table.Type.UUID));

    private record Shielded(String name) {}

    private MySqlNameLocking() {}

    /**
     * A lock on a name that is reused also covers the gap before it in the index of names. Before the first name, that
     * gap is where every message without a name goes. An entry with the same name and no slot sorts just before the
     * holder's and so ends the gap. It does that even when deleted, since the index keeps it until after the commit.
     */
    @Override
    void shieldName(Session session, String name) {
        if (needsShield(session, name)) {
            UUID id = Ids.next();
            session.update("""
                    INSERT INTO delay_message (id, destination, due, key_hash, scheduled, version, state, name)
                    VALUES (?, 0, 0, 0, 0, 0, 0, ?)""", id, name);
            delete(session, id);
        }
    }

    /** One whose snapshot is outdated can only go that way, and would deadlock with one that had gone the other. */
    @Override
    boolean replacesByName() {
        return true;
    }

    /** The row is its own shield: it comes with no slot, and then takes the name. */
    @Override
    boolean insertMessageRow(Session session, MessageRow message) {
        if (message.name() == null || !needsShield(session, message.name())) {
            return super.insertMessageRow(session, message);
        }
        Object[] values = message.values();
        values[NAME_SLOT] = null;
        session.update(MessageRow.TABLE.insertOne(), values);
        try {
            session.update("UPDATE delay_message SET name_slot = ? WHERE id = ?", Ids.ZERO, message.id());
            return true;
        } catch (DuplicateKeyException taken) {
            delete(session, message.id());
            return false;
        } catch (QueryTimeoutException | CannotAcquireLockException e) {
            // A wait that times out leaves the transaction open, and the caller may still commit it.
            delete(session, message.id());
            throw e;
        }
    }

    private static void delete(Session session, UUID id) {
        session.update("DELETE FROM delay_message WHERE id = ?", id);
    }

    /** True once for each name and call, in a transaction that may stay open. */
    private static boolean needsShield(Session session, String name) {
        return session.isJoined() && session.memo().putIfAbsent(new Shielded(name), true) == null;
    }
}
