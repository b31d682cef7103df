package io.delaywheel.test.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Page;
import io.delaywheel.engine.Wheel;
import io.delaywheel.internal.SchemaName;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Reads whole tables, which suits a test and is why the wheel itself offers no such queries. */
public final class WheelTables {

    private final Wheel wheel;
    private final DataSource dataSource;
    private final JdbcTemplate jdbc;
    private final @Nullable String schema;

    /** @param schema the setting, as {@code EngineSettings} has it */
    WheelTables(Wheel wheel, @Nullable String schema) {
        this.wheel = wheel;
        this.dataSource = wheel.tenant().dataSource();
        this.jdbc = new JdbcTemplate(dataSource);
        this.schema = schema == null
                ? null
                : jdbc.execute((Connection connection) ->
                        SchemaName.of(schema, connection.getMetaData()).quoted());
    }

    public Wheel wheel() {
        return wheel;
    }

    /** The id of every stored message, in due order. */
    public List<DelayId> ids() {
        return ids("");
    }

    /** As {@link #ids}, less those that do not hold their name, which for a pending one means an occurrence of a series. */
    public List<DelayId> idsWithoutOccurrences() {
        return ids(" WHERE name_slot IS NULL OR name_slot <> id");
    }

    private List<DelayId> ids(String condition) {
        return inCallersTransaction()
                .query(
                        "SELECT source_id, id FROM " + table("delay_message") + condition + " ORDER BY due, id",
                        (row, index) -> id(row));
    }

    /** A transaction that a routing data source has begun is not bound to this wheel's own. */
    private JdbcTemplate inCallersTransaction() {
        if (TransactionSynchronizationManager.hasResource(dataSource)
                || !wheel.scheduler().joinsTransaction()) {
            return jdbc;
        }
        return TransactionSynchronizationManager.getResourceMap().keySet().stream()
                .filter(DataSource.class::isInstance)
                .findFirst()
                .map(routing -> new JdbcTemplate((DataSource) routing))
                .orElse(jdbc);
    }

    /** The destinations that have been paused or given a rate. */
    List<Destination> controlledDestinations() {
        return jdbc.query(
                "SELECT DISTINCT d.topic FROM " + table("delay_destination") + " d JOIN " + table("delay_flow")
                        + " f ON f.destination = d.id",
                (row, index) -> new Destination(text(row.getObject(1))));
    }

    /** The next time at which a message falls due or, with {@code series}, an occurrence that is not stored yet. */
    public Optional<Long> firstDueMsAfter(long nowMs, boolean series) {
        return Stream.of("delay_message", "delay_series")
                .limit(series ? 2 : 1)
                .map(name -> jdbc.queryForObject(
                        "SELECT MIN(due) FROM " + table(name) + " WHERE due > ?", Long.class, nowMs))
                .filter(Objects::nonNull)
                .min(Long::compare);
    }

    /** Tables that were made by hand may lack the one for series. */
    public boolean hasSeries() {
        Page some = wheel.series().list(null, 1);
        return !some.messages().isEmpty() || some.next() != null;
    }

    /** Whether any destination is paused or has a rate. */
    public boolean holdsAnyBack() {
        return !jdbc.queryForList(
                        "SELECT destination FROM " + table("delay_flow") + " WHERE paused OR per_second IS NOT NULL")
                .isEmpty();
    }

    /** The highest rate among the destinations whose rate limit holds due messages back. */
    public Optional<Double> fastestBacklog(long nowMs) {
        return Optional.ofNullable(jdbc.queryForObject(
                "SELECT MAX(f.per_second) FROM " + table("delay_flow") + " f JOIN " + table("delay_message")
                        + " m ON m.destination = f.destination WHERE NOT f.paused AND m.due <= ?",
                Double.class,
                nowMs));
    }

    /** Deletes the attempted messages that a killed run leaves, which no cancel may. The wheel drops their pointers. */
    void deleteMessages() {
        new TransactionTemplate(new JdbcTransactionManager(dataSource))
                .executeWithoutResult(status -> jdbc.update("DELETE FROM " + table("delay_message")));
    }

    /** Tables that were made by hand may lack those for history. */
    public boolean keepsHistory() {
        try {
            return !jdbc.queryForList("SELECT id FROM " + table("delay_history") + " WHERE retention_ms > 0")
                    .isEmpty();
        } catch (BadSqlGrammarException missing) {
            return false;
        }
    }

    /** Empties the history, which is then complete from a time on. */
    public void restartHistory(long startMs) {
        if (keepsHistory()) {
            new TransactionTemplate(new JdbcTransactionManager(dataSource)).executeWithoutResult(status -> {
                jdbc.update("DELETE FROM " + table("delay_ending"));
                jdbc.update("UPDATE " + table("delay_history") + " SET since = ?", startMs);
            });
        }
    }

    void dropOwnSchema() throws SQLException {

        try (Connection connection = dataSource.getConnection();
                Statement statement = connection.createStatement()) {
            // To MySQL and MariaDB a schema is a database, which always goes with its tables.
            boolean cascades =
                    !connection.getMetaData().getDatabaseProductName().matches("MySQL|MariaDB");
            statement.execute("DROP SCHEMA IF EXISTS " + schema + (cascades ? " CASCADE" : ""));
            if (!connection.getAutoCommit()) {
                connection.commit();
            }
        }
    }

    private String table(String name) {
        return schema == null ? name : schema + "." + name;
    }

    private static DelayId id(ResultSet row) throws SQLException {
        Object adopted = row.getObject(1);
        if (adopted != null) {
            return DelayId.of(text(adopted));
        }
        Object own = row.getObject(2);
        if (own instanceof byte[] bytes) {
            ByteBuffer halves = ByteBuffer.wrap(bytes);
            own = new UUID(halves.getLong(), halves.getLong());
        }
        return DelayId.of(own.toString());
    }

    private static String text(Object column) {
        return column instanceof byte[] bytes ? new String(bytes, UTF_8) : column.toString();
    }
}
