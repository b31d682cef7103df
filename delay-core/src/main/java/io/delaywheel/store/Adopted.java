package io.delaywheel.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.Adoption;
import io.delaywheel.Due;
import io.delaywheel.wheel.Hashes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.dao.DuplicateKeyException;

/** Remembers the ids that intake has adopted, so that a message handed over twice is stored once. */
final class Adopted {

    private static final Table TABLE = Table.of("delay_adopted", "id UUID, source BIGINT, ledger BIGINT, entry BIGINT");
    private static final int FORGET_BATCH = 5_000;

    private Adopted() {}

    /**
     * Remembers the messages' ids and returns the messages that were new, in order.
     *
     * @throws DuplicateKeyException if a concurrent transaction adopted one of them first
     */
    static List<Adoption> remember(Session session, String source, List<Adoption> messages) {
        Map<UUID, Adoption> unknown = new LinkedHashMap<>();
        for (Adoption message : messages) {
            // A broker that was rebuilt hands out old ids again, but hardly with the same due time.
            String due = message.message().due() instanceof Due.At at ? " " + at.instant() : "";
            unknown.putIfAbsent(Hashes.wide((source + " " + message.id() + due).getBytes(UTF_8)), message);
        }
        Messages.select(session, TABLE.name(), "id", List.copyOf(unknown.keySet()), "", Row::nextId)
                .forEach(unknown::remove);
        long sourceHash = Hashes.of(source);
        List<Object[]> rows = new ArrayList<>();
        unknown.forEach((id, message) -> rows.add(new Object[] {
            id, sourceHash, message.position().ledger(), message.position().entry()
        }));
        session.dialect().insertRows(session, TABLE, rows);
        return List.copyOf(unknown.values());
    }

    static int forget(Session session, String source, Adoption.Position upTo) {
        // Two ranges of the index, since not every database can use one for a comparison of pairs.
        String start = "SELECT id FROM delay_adopted WHERE source = ? AND ";
        List<UUID> ids = session.query(
                start + "ledger < ? LIMIT ?", Row::nextId, Hashes.of(source), upTo.ledger(), FORGET_BATCH);
        if (ids.isEmpty()) {
            ids = session.query(
                    start + "ledger = ? AND entry <= ? LIMIT ?",
                    Row::nextId,
                    Hashes.of(source),
                    upTo.ledger(),
                    upTo.entry(),
                    FORGET_BATCH);
        }
        Messages.delete(session, TABLE.name(), ids);
        return ids.size();
    }
}
