package io.delaywheel.internal.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.Due;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.spi.Adoption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.UUID;
import org.springframework.dao.DuplicateKeyException;

/**
 * Remembers the ids that intake has adopted, so that a message handed over twice is stored once. They are keyed by
 * their place in the topic, so the one index grows at one end and shrinks at the other.
 */
public final class AdoptedIds {

    private static final Table TABLE = Table.of("delay_adopted", "source BIGINT, ledger BIGINT, entry BIGINT, id UUID");
    private static final int FORGET_BATCH = 5_000;

    /** The most entries that one look-up spans. */
    private static final int STRETCH = 4_096;

    private AdoptedIds() {}

    private record Stretch(long ledger, long number) {}

    /**
     * Remembers the messages' ids and returns the messages that were new, in order.
     *
     * @throws DuplicateKeyException if a concurrent transaction adopted one of them first
     */
    public static List<Adoption> remember(Session session, String source, List<Adoption> messages) {
        Map<UUID, Adoption> unknown = new LinkedHashMap<>();
        for (Adoption message : messages) {
            // A broker that was rebuilt hands out old ids again, but hardly with the same due time.
            String due = message.message().due() instanceof Due.At at ? " " + at.instant() : "";
            unknown.putIfAbsent(Hashes.wide((source + " " + message.id() + due).getBytes(UTF_8)), message);
        }
        long sourceHash = Hashes.of(source);
        knownNear(session, sourceHash, unknown.values()).forEach(unknown::remove);
        List<Object[]> rows = new ArrayList<>();
        unknown.forEach((id, message) -> rows.add(new Object[] {
            sourceHash, message.position().ledger(), message.position().entry(), id
        }));
        session.dialect().insertRows(session, TABLE, rows);
        return List.copyOf(unknown.values());
    }

    private static List<UUID> knownNear(Session session, long source, Collection<Adoption> messages) {
        Map<Stretch, LongSummaryStatistics> entries = new HashMap<>();
        for (Adoption message : messages) {
            Adoption.Position at = message.position();
            entries.computeIfAbsent(new Stretch(at.ledger(), at.entry() / STRETCH), any -> new LongSummaryStatistics())
                    .accept(at.entry());
        }
        List<UUID> known = new ArrayList<>();
        entries.forEach((stretch, span) -> known.addAll(session.query(
                "SELECT id FROM delay_adopted WHERE source = ? AND ledger = ? AND entry BETWEEN ? AND ?",
                Row::nextId,
                source,
                stretch.ledger(),
                span.getMin(),
                span.getMax())));
        return known;
    }

    public static int forget(Session session, String source, Adoption.Position upTo) {
        // Two ranges of the index, since not every database can use one for a comparison of pairs.
        String start = "SELECT source, ledger, entry, id FROM delay_adopted WHERE source = ? AND ";
        Row.Reader<Object[]> key = row -> new Object[] {row.nextLong(), row.nextLong(), row.nextLong(), row.nextId()};
        List<Object[]> keys =
                session.query(start + "ledger < ? LIMIT ?", key, Hashes.of(source), upTo.ledger(), FORGET_BATCH);
        if (keys.isEmpty()) {
            keys = session.query(
                    start + "ledger = ? AND entry <= ? LIMIT ?",
                    key,
                    Hashes.of(source),
                    upTo.ledger(),
                    upTo.entry(),
                    FORGET_BATCH);
        }
        if (!keys.isEmpty()) {
            session.dialect().deleteRows(session, TABLE, keys);
        }
        return keys.size();
    }
}
