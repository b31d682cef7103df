package io.delaywheel.internal.tables;

import io.delaywheel.Destination;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The row of {@code delay_history}: what the whole wheel keeps of its endings.
 *
 * @param sinceMs the time from which no ending was left out
 * @param topics the destinations that have a history, by id; empty for all
 */
public record HistoryRule(long version, long retentionMs, long sinceMs, Map<Long, Destination> topics) {

    static final HistoryRule NONE = new HistoryRule(0, 0, 0, Map.of());

    private static final Table TABLE =
            Table.of("delay_history", "id INT, version BIGINT, retention_ms BIGINT, since BIGINT, topics TEXT");
    private static final String SELECT = "SELECT version, retention_ms, since, topics FROM delay_history WHERE id = 1";

    public boolean isOn() {
        return retentionMs > 0;
    }

    public boolean covers(long destination) {
        return isOn() && (topics.isEmpty() || topics.containsKey(destination));
    }

    /** The time of the oldest ending that is still kept. */
    public long oldestMs(long nowMs) {
        return nowMs - retentionMs;
    }

    /** Whether history has ever been set for this wheel, so that there may be endings. */
    public boolean exists() {
        return version > 0;
    }

    static HistoryRule read(Session session) {
        return session.first(SELECT, HistoryRule::read).orElse(NONE);
    }

    static HistoryRule lock(Session session) {
        if (session.first(SELECT, HistoryRule::read).isEmpty()) {
            session.dialect().insertIfAbsent(session, TABLE, 1, 0L, 0L, 0L, "");
        }
        return session.first(SELECT + " FOR UPDATE", HistoryRule::read).orElseThrow();
    }

    private static HistoryRule read(Row row) throws SQLException {
        return new HistoryRule(
                row.nextLong(),
                row.nextLong(),
                row.nextLong(),
                byId(row.nextText().lines().map(Destination::new)));
    }

    static Map<Long, Destination> byId(Stream<Destination> topics) {
        return topics.collect(Collectors.toUnmodifiableMap(Catalog::idOf, to -> to));
    }

    void write(Session session) {
        session.update(
                "UPDATE delay_history SET version = ?, retention_ms = ?, since = ?, topics = ? WHERE id = 1",
                version,
                retentionMs,
                sinceMs,
                topics.values().stream().map(Destination::topic).sorted().collect(Collectors.joining("\n")));
    }

    /** Takes in that endings may be missing up to a time. */
    static void incompleteUntil(Session session, long timeMs) {
        session.update("UPDATE delay_history SET since = ? WHERE id = 1 AND since < ?", timeMs, timeMs);
    }
}
