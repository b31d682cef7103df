package io.delaywheel.internal.tables;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Writes to the levels of the wheel. */
public final class Pointers {

    public static final String COLUMNS = "destination, shard, due, id, version, key_hash, bytes";

    private static final String COARSE_KEY = "shard INT, due BIGINT, id UUID, version INT";
    private static final String FINE_KEY = "destination BIGINT, " + COARSE_KEY;
    private static final String ALL_COLUMNS = FINE_KEY + ", key_hash BIGINT, bytes INT";
    private static final Table STALE = Table.of("delay_stale_pointer", ALL_COLUMNS);
    private static final Table STALE_KEY = Table.of("delay_stale_pointer", COARSE_KEY);
    private static final Map<Level, Table> TABLES = new EnumMap<>(Level.class);
    private static final Map<Level, Table> KEYS = new EnumMap<>(Level.class);

    static {
        for (Level level : Level.ALL) {
            String name = "delay_wheel_" + level.name().toLowerCase(Locale.ROOT);
            TABLES.put(level, Table.of(name, ALL_COLUMNS));
            KEYS.put(level, Table.of(name, level == Level.SECONDS ? FINE_KEY : COARSE_KEY));
        }
    }

    private Pointers() {}

    /** Adds each pointer to the level that fits it now. */
    public static void place(Session session, List<Pointer> pointers, long nowMs) {
        Map<Level, List<Object[]>> rows = new EnumMap<>(Level.class);
        // By shard, so that neighbours in the index are written together, and later read from the same pages.
        for (Pointer pointer : pointers.stream()
                .sorted(Comparator.comparingInt(Pointer::shard))
                .toList()) {
            rows.computeIfAbsent(Level.place(nowMs, pointer.dueMs()), level -> new ArrayList<>())
                    .add(values(pointer));
        }
        rows.forEach((level, values) -> session.dialect().insertRows(session, table(level), values));
    }

    /** Removes pointers from a level, where they are on it. Only the owner of their shard may do this to committed ones. */
    public static void delete(Session session, Level level, List<Pointer> pointers) {
        delete(session, requireNonNull(KEYS.get(level)), pointers);
    }

    /**
     * Notes that pointers are stale. A caller never deletes them itself, because its open transaction would then stand
     * in the way of a cascade.
     */
    public static void markStale(Session session, List<Pointer> pointers) {
        if (!pointers.isEmpty()) {
            session.dialect()
                    .insertRows(
                            session,
                            STALE,
                            pointers.stream().map(Pointers::values).toList());
        }
    }

    /** Some of the pointers noted as stale in the shards. */
    public static List<Pointer> stale(Session session, List<Integer> shards, int limit) {
        List<Object> arguments = new ArrayList<>(shards);
        arguments.add(limit);
        return session.query(
                "SELECT " + COLUMNS + " FROM delay_stale_pointer WHERE shard IN ("
                        + Chunks.repeat("?", ", ", shards.size()) + ") LIMIT ?",
                Pointers::read,
                arguments.toArray());
    }

    /** Removes the notes on stale pointers. */
    public static void unmarkStale(Session session, List<Pointer> pointers) {
        delete(session, STALE_KEY, pointers);
    }

    private static void delete(Session session, Table key, List<Pointer> pointers) {
        if (!pointers.isEmpty()) {
            session.dialect().deleteRows(session, key, keys(key, pointers));
        }
    }

    /** As {@link #delete}, less those that another transaction has locked. */
    public static void deleteFree(Session session, Level level, List<Pointer> pointers) {
        Table key = requireNonNull(KEYS.get(level));
        if (!pointers.isEmpty()) {
            session.dialect().deleteFreeRows(session, key, keys(key, pointers));
        }
    }

    private static List<Object[]> keys(Table key, List<Pointer> pointers) {
        int from = key.columns().get(0).name().equals("destination") ? 0 : 1;
        int to = from + key.columns().size();
        return pointers.stream()
                .map(pointer -> Arrays.copyOfRange(values(pointer), from, to))
                .toList();
    }

    public static Table table(Level level) {
        return requireNonNull(TABLES.get(level));
    }

    public static Object[] values(Pointer p) {
        return new Object[] {p.destination(), p.shard(), p.dueMs(), p.id(), p.version(), p.keyHash(), p.bytes()};
    }

    public static Pointer read(Row row) throws SQLException {
        return new Pointer(
                row.nextLong(),
                row.nextInt(),
                row.nextLong(),
                row.nextId(),
                row.nextInt(),
                row.nextLong(),
                row.nextInt());
    }
}
