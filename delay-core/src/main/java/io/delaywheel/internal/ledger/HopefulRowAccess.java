package io.delaywheel.internal.ledger;

import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.PessimisticLockingFailureException;

/**
 * On PostgreSQL, to lock a row costs nearly as much as to write it. So a large batch takes the locks that it expects to
 * be free for granted, and its write both takes and checks them. If anything has changed or is in the way, the
 * transaction is rolled back and run again with each lock taken first.
 */
final class HopefulRowAccess extends PostgresRowAccess {

    /** Fewer rows than this save too little to be worth a second try. */
    private static final int MANY = 64;

    private boolean hoped;

    /** Somebody else has got to a row first. */
    private static final class Outrun extends RuntimeException {

        private static final long serialVersionUID = 1L;

        Outrun() {
            super(null, null, false, false);
        }
    }

    private record Written(UUID id, int version, String address) {}

    private HopefulRowAccess() {}

    /** Runs a transaction of the engine, hopefully where the database allows it. The work may run twice. */
    static <T> T run(Database database, Function<Session, T> work) {
        if (database.dialect().kind() != Dialect.Kind.POSTGRESQL) {
            return database.guarded(work);
        }
        try {
            return database.guarded(session -> {
                session.memo().put(RowAccess.class, new HopefulRowAccess());
                return work.apply(session);
            });
        } catch (Outrun e) {
            return database.guarded(work);
        }
    }

    @Override
    String untouchedColumn() {
        return "xmax = 0";
    }

    @Override
    Map<UUID, RowLock> tryLock(Session session, List<Entry> entries, Function<Entry, @Nullable RowLock> expected) {
        if (entries.size() < MANY) {
            return tryLock(session, entries);
        }
        Map<UUID, RowLock> locks = new HashMap<>(2 * entries.size());
        List<Entry> doubtful = new ArrayList<>();
        for (Entry entry : entries) {
            RowLock lock = expected.apply(entry);
            if (lock == null || lock.address() == null) {
                doubtful.add(entry);
            } else {
                locks.put(entry.id(), lock);
                hoped = true;
            }
        }
        locks.putAll(tryLock(session, doubtful));
        return locks;
    }

    @Override
    void park(Session session, Map<Pointer, String> reasons, long nowMs) {
        if (hoped && !reasons.isEmpty()) {
            throw new Outrun();
        }
        super.park(session, reasons, nowMs);
    }

    @Override
    Map<UUID, String> markAttempted(Session session, List<Entry> locked) {
        return hoped
                ? write(session, "UPDATE delay_message SET " + MARK_ATTEMPTED, locked)
                : super.markAttempted(session, locked);
    }

    @Override
    void deleteMessages(Session session, List<Entry> locked) {
        if (hoped) {
            write(session, "DELETE FROM delay_message", locked);
        } else {
            super.deleteMessages(session, locked);
        }
    }

    /** The sweeper may have a stale one, for longer than this transaction now waits. */
    @Override
    void deletePointers(Session session, Level level, List<Entry> entries) {
        try {
            super.deletePointers(session, level, entries);
        } catch (PessimisticLockingFailureException e) {
            throw hoped ? new Outrun() : e;
        }
    }

    /** Writes exactly these versions of these messages or throws, and returns their new addresses. */
    private static Map<UUID, String> write(Session session, String statement, List<Entry> entries) {
        if (entries.isEmpty()) {
            return Map.of();
        }
        session.update("SET LOCAL lock_timeout = '20ms'");
        Map<UUID, Written> written;
        try {
            written = Messages.byId(
                    session.query(
                            statement + " WHERE " + AT_ADDRESSES + " AND state <> "
                                    + MessageRow.codeOf(StoredMessage.State.PARKED) + " RETURNING id, version, ctid",
                            row -> new Written(row.nextId(), row.nextInt(), row.nextText()),
                            array(entries, Entry::rowAddress)),
                    Written::id);
        } catch (PessimisticLockingFailureException e) {
            throw new Outrun();
        }
        Map<UUID, String> addresses = new HashMap<>(2 * entries.size());
        for (Entry entry : entries) {
            Written row = written.get(entry.id());
            if (row == null || row.version() != entry.pointer().version()) {
                throw new Outrun();
            }
            addresses.put(row.id(), row.address());
        }
        return addresses;
    }
}
