package io.delaywheel.internal.jdbc;

import io.delaywheel.UnsupportedDatabaseException;
import java.sql.Connection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** H2 has neither shared row locks nor a server-side idle limit. It is meant for one process. */
final class H2Dialect extends Dialect {

    /** The other modes lack LIMIT. */
    private static final List<String> MODES =
            List.of("REGULAR", "LEGACY", "PostgreSQL", "MySQL", "MariaDB", "DB2", "HSQLDB");

    @Override
    public Kind kind() {
        return Kind.H2;
    }

    /** CURRENT_TIMESTAMP stands still during a transaction. */
    @Override
    String clockQuery() {
        return """
                SELECT CAST(EXTRACT(EPOCH FROM EXECUTING_STATEMENT_START) * 1000000 AS BIGINT)
                FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = SESSION_ID()""";
    }

    @Override
    public String shareLock() {
        return "FOR UPDATE";
    }

    @Override
    void checkSetUp(Session session, @Nullable String schema) {
        String mode = session.first(
                        "SELECT SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'MODE'",
                        Row::nextText)
                .orElseThrow();
        if (!MODES.contains(mode)) {
            throw new UnsupportedDatabaseException(
                    "H2 with MODE=" + mode, "Take MODE out of its URL, or set it to one of " + MODES + ".");
        }
    }

    @Override
    Undo readCommitted(Session session) {
        return session.jdbc("set the isolation level", connection -> {
            int level = connection.getTransactionIsolation();
            if (level == Connection.TRANSACTION_READ_COMMITTED) {
                return Undo.NOTHING;
            }
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            return () -> connection.setTransactionIsolation(level);
        });
    }

    @Override
    public String orderBy(String fixed, String rest) {
        return "ORDER BY " + fixed + ", " + rest;
    }

    /** H2 compares each row that it finds with the whole array again. */
    @Override
    public List<IdMatch> matchIds(List<UUID> ids) {
        return Chunks.of(ids, 64).stream()
                .flatMap(chunk -> super.matchIds(chunk).stream())
                .toList();
    }

    @Override
    public void upsertRows(Session session, Table table, int keyColumns, List<Object[]> rows) {
        session.batch(
                "MERGE INTO %s (%s) KEY (%s) VALUES %s"
                        .formatted(
                                table.name(),
                                table.join(", ", Table.Column::name),
                                table.first(keyColumns).join(", ", Table.Column::name),
                                table.placeholders()),
                rows);
    }
}
