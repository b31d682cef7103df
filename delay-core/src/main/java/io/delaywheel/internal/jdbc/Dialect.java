package io.delaywheel.internal.jdbc;

import io.delaywheel.UnsupportedDatabaseException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;

/** What differs between databases in syntax. The defaults are plain JDBC. */
public abstract class Dialect {

    /** A condition that finds rows by id or address, with its arguments. */
    public record IdMatch(String condition, List<?> arguments) {}

    /** The families of databases, by which other packages choose a strategy. */
    public enum Kind {
        H2,
        POSTGRESQL,
        MYSQL
    }

    static Dialect of(DatabaseMetaData product) throws SQLException {
        String name = product.getDatabaseProductName();
        String version = product.getDatabaseProductVersion();
        int release = product.getDatabaseMajorVersion() * 100 + product.getDatabaseMinorVersion();
        if (name.equals("PostgreSQL") && release >= 1300) {
            return new PostgresDialect();
        }
        if (name.equals("H2") && release >= 202) {
            return new H2Dialect();
        }
        if ((name.equals("MySQL") && release >= 800) || (name.equals("MariaDB") && release >= 1006)) {
            return new MySqlDialect();
        }
        // MySQL's driver reports a MariaDB server as MySQL 5.5.5, followed by the true version.
        if (name.equals("MySQL") && version.matches("5\\.5\\.5-10\\.([6-9]|\\d\\d)\\..*MariaDB.*")) {
            return new MySqlDialect();
        }
        throw new UnsupportedDatabaseException(name + " " + version);
    }

    public abstract Kind kind();

    /** A query for the time at which it runs, in epoch microseconds, whatever the session's zone. */
    abstract String clockQuery();

    /** The clause that keeps others from changing the rows read, while letting as many read them as possible. */
    public abstract String shareLock();

    /** Refuses a set-up of this database on which a wheel would start and then fail. */
    void checkSetUp(Session session, @Nullable String schema) {}

    /** Whether the server is meant to take no writes, though it would let this user. */
    public boolean isReadOnly(Session session) {
        return session.jdbc("ask whether it is read-only", Connection::isReadOnly);
    }

    /** Puts the transaction that is about to begin into READ COMMITTED. */
    abstract Undo readCommitted(Session session);

    /**
     * Also has the server end the transaction after that much silence, and cut its waits for locks short.
     *
     * @param afterwards takes the steps that undo what outlasts the transaction
     */
    void guard(Session session, int idleLimitSeconds, Consumer<Undo> afterwards) {
        afterwards.accept(readCommitted(session));
    }

    /** Whether an error that Spring does not know says that a row is newer than the transaction's snapshot. */
    boolean isOutdatedSnapshot(SQLException error) {
        return false;
    }

    /** Whether the database has ended a transaction to break a deadlock. MySQL's driver gives that state to a lock time-out, 1205, too. */
    boolean isDeadlock(SQLException error) {
        return "40P01".equals(error.getSQLState())
                || ("40001".equals(error.getSQLState()) && error.getErrorCode() != 1205);
    }

    void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        statement.setObject(index, value);
    }

    @Nullable
    UUID readId(ResultSet result, int column) throws SQLException {
        return result.getObject(column, UUID.class);
    }

    @Nullable
    String readText(ResultSet result, int column) throws SQLException {
        return result.getString(column);
    }

    /** About how many rows a table has, without reading them. H2 keeps the number. */
    public long estimateRows(Session session, String table) {
        return session.first("SELECT COUNT(*) FROM " + table, Row::nextLong).orElseThrow();
    }

    /** A table under an alias, to be read through its primary key. */
    public String byPrimaryKey(String table, String alias) {
        return table + " " + alias;
    }

    /** A table that is to be read through an index, since a scan would lock what it passes. */
    public String byIndex(String table, String index) {
        return table;
    }

    /** Deletes rows of a table whose primary key is {@code id}. */
    public void deleteIds(Session session, String table, List<UUID> ids) {
        for (IdMatch match : matchIds(ids)) {
            session.update(
                    "DELETE FROM " + table + " WHERE " + match.condition(),
                    match.arguments().toArray());
        }
    }

    /**
     * An ORDER BY that an index on {@code fixed} and {@code rest} serves without sorting.
     *
     * @param fixed the leading columns, which the condition fixes to one value
     */
    public String orderBy(String fixed, String rest) {
        return "ORDER BY " + rest;
    }

    /** Conditions that together match the ids, one statement's worth each. */
    public List<IdMatch> matchIds(List<UUID> ids) {
        return Chunks.of(ids, 10_000).stream()
                .map(chunk -> new IdMatch("id = ANY(?)", Collections.singletonList(chunk.toArray(UUID[]::new))))
                .toList();
    }

    /** Conditions that together match some values of a {@code BIGINT} column, one statement's worth each. */
    public List<IdMatch> matchNumbers(String column, List<Long> values) {
        return Chunks.of(values, 10_000).stream()
                .map(chunk -> new IdMatch(column + " = ANY(?)", Collections.singletonList(chunk.toArray(Long[]::new))))
                .toList();
    }

    public void insertRows(Session session, Table table, List<Object[]> rows) {
        session.batch(table.insertOne(), rows);
    }

    /**
     * Inserts rows, or writes them over those that are there.
     *
     * @param keyColumns how many of the first columns are the primary key
     */
    public abstract void upsertRows(Session session, Table table, int keyColumns, List<Object[]> rows);

    /** Does what {@link Session#limitWaits} says. It returns what must be undone once the transaction is over. */
    Undo limitWaits(Session session, int silenceSeconds, int lockSeconds) {
        return Undo.NOTHING;
    }

    /** Deletes rows by their whole primary key, which {@code key} lists. */
    public void deleteRows(Session session, Table key, List<Object[]> rows) {
        session.batch("DELETE FROM " + key.name() + " WHERE " + key.matchOne(), rows);
    }

    /** As {@link #deleteRows}, but it leaves the rows that others have locked, and so never waits. */
    public void deleteFreeRows(Session session, Table key, List<Object[]> rows) {
        String lock = "SELECT 1 FROM " + key.name() + " WHERE " + key.matchOne() + " FOR UPDATE SKIP LOCKED";
        deleteRows(
                session,
                key,
                rows.stream()
                        .filter(row -> session.first(lock, Row::nextInt, row).isPresent())
                        .toList());
    }

    /** Inserts a row unless that would break a unique index, and leaves the transaction usable either way. */
    public boolean insertIfAbsent(Session session, Table table, @Nullable Object... row) {
        try {
            session.update(table.insertOne(), row);
            return true;
        } catch (DuplicateKeyException e) {
            return false;
        }
    }
}
