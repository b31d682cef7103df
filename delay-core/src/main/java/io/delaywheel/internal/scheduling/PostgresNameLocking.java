package io.delaywheel.internal.scheduling;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.PostgresDialect;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.springframework.dao.ConcurrencyFailureException;

/** On PostgreSQL one statement stores a message with its pointer, or finds its name taken. */
final class PostgresNameLocking extends NameLocking {

    static final NameLocking INSTANCE = new PostgresNameLocking();

    /** An update that applies to no row still locks each holder, in its turn among the inserts. */
    private static final String OR_LOCK_HOLDER = """
            ON CONFLICT (name, name_slot) WHERE name IS NOT NULL DO UPDATE SET id = EXCLUDED.id WHERE FALSE
            RETURNING id""";

    /** The limit keeps it a probe for each name, whatever the planner believes of the table. */
    private static final String HOLDERS = """
            SELECT n.wanted, h.* FROM unnest(?::text[]) n (wanted) CROSS JOIN LATERAL (
                SELECT %s FROM delay_message WHERE name = n.wanted AND name_slot = ? LIMIT 1) h""".formatted(MessageRow.WITHOUT_PAYLOAD);

    private final Map<Level, String> namedInserts = new EnumMap<>(Level.class);

    /** Without a name nothing can clash, which spares the server a speculative insert. */
    private final Map<Level, String> unnamedInserts = new EnumMap<>(Level.class);

    private PostgresNameLocking() {
        String start = "WITH stored AS (" + MessageRow.TABLE.insertOne();
        for (Level level : Level.ALL) {
            Table pointers = Pointers.table(level);
            namedInserts.put(
                    level,
                    start + " ON CONFLICT (name, name_slot) WHERE name IS NOT NULL DO NOTHING RETURNING 1) "
                            + pointers.insertInto() + " SELECT " + pointers.join(", ", column -> "?") + " FROM stored");
            unnamedInserts.put(level, start + ") " + pointers.insertOne());
        }
    }

    @Override
    boolean clashesAreHarmless() {
        return true;
    }

    @Override
    boolean insertMessage(Session session, MessageRow message, Level level, Pointer pointer) {
        String sql = requireNonNull((message.name() == null ? unnamedInserts : namedInserts).get(level));
        return session.update(sql, Chunks.flatten(List.of(message.values(), Pointers.values(pointer)))) == 1;
    }

    @Override
    int namesAtOnce() {
        return 5_000;
    }

    @Override
    Optional<Map<UUID, MessageRow>> insertNamed(Session session, List<MessageRow> rows) {
        Set<UUID> stored = new HashSet<>(PostgresDialect.insertReturning(
                session,
                MessageRow.TABLE,
                rows.stream().map(MessageRow::values).toList(),
                OR_LOCK_HOLDER,
                Row::nextId));
        Map<String, UUID> leftOut = rows.stream()
                .filter(row -> !stored.contains(row.id()))
                .collect(Collectors.toMap(row -> requireNonNull(row.name()), MessageRow::id));
        if (leftOut.isEmpty()) {
            return Optional.of(Map.of());
        }
        List<Map.Entry<UUID, MessageRow>> holders = session.query(
                HOLDERS,
                row -> Map.entry(requireNonNull(leftOut.get(row.nextText())), MessageRow.read(row)),
                leftOut.keySet().toArray(String[]::new),
                Ids.ZERO);
        if (holders.size() != leftOut.size()) {
            throw new ConcurrencyFailureException(
                    "A name was taken by a transaction that this one cannot see. Run this transaction again.");
        }
        return Optional.of(holders.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
