package io.delaywheel.store;

import java.sql.Connection;
import java.util.List;
import java.util.UUID;

/** H2 has neither shared row locks nor a server-side idle limit. It is meant for one process. */
final class H2Dialect extends Dialect {

    @Override
    String migrations() {
        return "h2";
    }

    /** CURRENT_TIMESTAMP stands still during a transaction. */
    @Override
    String clockQuery() {
        return """
                SELECT CAST(EXTRACT(EPOCH FROM EXECUTING_STATEMENT_START) * 1000000 AS BIGINT)
                FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = SESSION_ID()""";
    }

    @Override
    String shareLock() {
        return "FOR UPDATE";
    }

    /** The pool puts the level back when the connection returns to it. */
    @Override
    void readCommitted(Session session) {
        session.jdbc("set the isolation level", connection -> {
            if (connection.getTransactionIsolation() != Connection.TRANSACTION_READ_COMMITTED) {
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            }
            return true;
        });
    }

    @Override
    String orderBy(String fixed, String rest) {
        return "ORDER BY " + fixed + ", " + rest;
    }

    /** H2 compares each row that it finds with the whole array again. */
    @Override
    List<IdMatch> matchIds(List<UUID> ids) {
        return Chunks.of(ids, 64).stream()
                .flatMap(chunk -> super.matchIds(chunk).stream())
                .toList();
    }
}
