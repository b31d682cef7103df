package io.delaywheel.internal.scheduling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.QueryTimeoutException;

/** On MySQL and MariaDB a lock on a name also covers a gap in its index, where other messages would go. */
final class MySqlNameLocking extends NameLocking {

    static final NameLocking INSTANCE = new MySqlNameLocking();

    private static final int NAME = MessageRow.TABLE.columns().indexOf(new Table.Column("name", Table.Type.TEXT));
    private static final int NAME_SLOT =
            MessageRow.TABLE.columns().indexOf(new Table.Column("name_slot", Table.Type.UUID));

    private static final Comparator<MessageRow> INDEX_ORDER =
            Comparator.comparing(row -> requireNonNull(row.name()).getBytes(UTF_8), Arrays::compareUnsigned);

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

    /**
     * Instances that send one new series at once all clash, and each then shares the lock on the name. Asking for more than
     * that would deadlock them. This read needs the index alone, so it leaves the row free.
     */
    @Override
    Optional<MessageRow> lockLatestRow(Session session, String name) {
        shieldName(session, name);
        return session.first(
                        "SELECT id FROM delay_message FORCE INDEX (delay_message_name) WHERE name = ? AND name_slot = ? "
                                + session.dialect().shareLock(),
                        Row::nextId,
                        name,
                        Ids.ZERO)
                .map(id -> Messages.lock(session, List.of(id)).get(id));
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

    @Override
    int namesAtOnce() {
        return 500;
    }

    /** A clash leaves a shared lock on the name, and two callers who both go on to replace it would deadlock. */
    @Override
    Set<String> namesToTakeSingly(Session session, Set<String> names) {
        List<Object> arguments = new ArrayList<>(names);
        arguments.add(Ids.ZERO);
        return new HashSet<>(session.query(
                "SELECT name FROM delay_message FORCE INDEX (delay_message_name) WHERE name IN ("
                        + Chunks.repeat("?", ", ", names.size()) + ") AND name_slot = ?",
                Row::nextText,
                arguments.toArray()));
    }

    @Override
    Optional<Map<UUID, MessageRow>> insertNamed(Session session, List<MessageRow> rows) {
        try {
            if (session.isJoined()) {
                insertAndThenName(session, rows);
            } else {
                session.dialect()
                        .insertRows(
                                session,
                                MessageRow.TABLE,
                                rows.stream().map(MessageRow::values).toList());
            }
            return Optional.of(Map.of());
        } catch (DuplicateKeyException takenSinceTheLook) {
            session.dialect()
                    .deleteIds(
                            session,
                            "delay_message",
                            rows.stream().map(MessageRow::id).toList());
            return Optional.empty();
        }
    }

    /**
     * Under REPEATABLE READ, an insert that fails locks the gap where its row would have been, which is where every new
     * message goes. So the rows come without their names, and only an update can fail. The row with the first name in
     * the index is the shield of them all.
     */
    private static void insertAndThenName(Session session, List<MessageRow> rows) {
        UUID shield = Collections.min(rows, INDEX_ORDER).id();
        List<Object[]> unnamed = new ArrayList<>();
        List<@Nullable Object> arguments = new ArrayList<>();
        for (MessageRow row : rows) {
            Object[] values = row.values();
            values[NAME] = row.id().equals(shield) ? row.name() : null;
            values[NAME_SLOT] = null;
            unnamed.add(values);
            arguments.add(row.id());
            arguments.add(row.name());
        }
        arguments.add(Ids.ZERO);
        rows.forEach(row -> arguments.add(row.id()));
        session.dialect().insertRows(session, MessageRow.TABLE, unnamed);
        session.update(
                "UPDATE %s SET name = CASE id %s END, name_slot = ? WHERE id IN (%s) ORDER BY id"
                        .formatted(
                                session.dialect().byPrimaryKey("delay_message", "m"),
                                Chunks.repeat("WHEN ? THEN ?", " ", rows.size()),
                                Chunks.repeat("?", ", ", rows.size())),
                arguments.toArray());
    }

    private static void delete(Session session, UUID id) {
        session.update("DELETE FROM delay_message WHERE id = ?", id);
    }

    /** True once for each name and call, in a transaction that may stay open. */
    private static boolean needsShield(Session session, String name) {
        return session.isJoined() && session.memo().putIfAbsent(new Shielded(name), true) == null;
    }
}
