package io.delaywheel.internal.scheduling;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** On PostgreSQL one statement stores a message with its pointer, or finds its name taken. */
final class PostgresNameLocking extends NameLocking {

    static final NameLocking INSTANCE = new PostgresNameLocking();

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
}
