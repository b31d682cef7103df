package io.delaywheel.internal.tables;

import static java.util.Objects.requireNonNull;

import io.delaywheel.BulkChange;
import io.delaywheel.BulkJob;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.MessageQuery;
import io.delaywheel.Operator;
import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements of {@code delay_bulk} and {@code delay_bulk_part}. */
public final class BulkTable {

    /** The most messages in a part, and so in one transaction. */
    private static final int PART = 1_000;

    private static final int ITEM_BYTES = 3 * Long.BYTES;
    private static final long DROPPED = 0;

    /** Each at the index that stands for it in the table. */
    private static final List<Class<?>> KINDS = List.of(
            BulkChange.Cancel.class, BulkChange.Shift.class, BulkChange.Redirect.class, BulkChange.Discard.class);

    private static final Instant EARLIEST = Instant.ofEpochMilli(Long.MIN_VALUE / 2);
    private static final Instant LATEST = Instant.ofEpochMilli(Long.MAX_VALUE / 2);
    private static final String COLUMNS = """
            id, kind, message_id, name, tag, topic, due_from, due_before, shift_ms, target, actor, place, parts, earliest,
            selected, changed, skipped""";

    /** A message of a job, with the due time at which it was found. */
    public record Item(UUID id, long dueMs) {}

    /** Some messages of a job, in order. */
    public record Part(int number, List<Item> items) {}

    /**
     * A locked job.
     *
     * @param place where its count goes on; null once all is counted
     */
    public record Locked(UUID id, BulkJob job, @Nullable String place, int parts) {}

    private BulkTable() {}

    public static UUID insert(Session session, BulkChange change, String place, long nowMs) {
        UUID id = Ids.next();
        MessageQuery query = change.query();
        session.update(
                "INSERT INTO delay_bulk (" + COLUMNS + ", touched) VALUES (" + Chunks.repeat("?", ", ", 12)
                        + ", 0, NULL, 0, 0, 0, ?)",
                id,
                KINDS.indexOf(change.getClass()),
                Objects.toString(query.id(), null),
                query.name(),
                query.tag(),
                Objects.toString(query.to(), null),
                millis(query.dueFrom()),
                millis(query.dueBefore()),
                change instanceof BulkChange.Shift shift ? shift.by().toMillis() : 0L,
                change instanceof BulkChange.Redirect redirect ? redirect.to().topic() : null,
                Operator.current().orElse(null),
                place,
                nowMs);
        return id;
    }

    /** Rounded up, as a due time is. */
    private static @Nullable Long millis(@Nullable Instant bound) {
        return bound == null
                ? null
                : Collections.min(List.of(Collections.max(List.of(bound, EARLIEST)), LATEST))
                        .plusNanos(999_999)
                        .toEpochMilli();
    }

    public static Optional<Locked> lock(Session session, UUID id) {
        return session.first(
                "SELECT " + COLUMNS + " FROM delay_bulk WHERE id = ? AND touched <> ? FOR UPDATE",
                BulkTable::read,
                id,
                DROPPED);
    }

    public static List<BulkJob> unfinished(Session session, int limit) {
        return session.query(
                "SELECT " + COLUMNS
                        + " FROM delay_bulk WHERE touched <> ? AND kind < ? AND (place IS NOT NULL OR changed + skipped < selected) ORDER BY id DESC LIMIT ?",
                row -> read(row).job(),
                DROPPED,
                KINDS.size(),
                limit);
    }

    private static Locked read(Row row) throws SQLException {
        UUID id = row.nextId();
        int kind = row.nextInt();
        MessageQuery query = new MessageQuery(
                map(row.nextTextOrNull(), DelayId::of),
                row.nextTextOrNull(),
                row.nextTextOrNull(),
                map(row.nextTextOrNull(), Destination::new),
                map(row.nextLongOrNull(), Instant::ofEpochMilli),
                map(row.nextLongOrNull(), Instant::ofEpochMilli));
        Duration shift = Duration.ofMillis(row.nextLong());
        Destination target = map(row.nextTextOrNull(), Destination::new);
        BulkChange change =
                switch (kind) {
                    case 0 -> new BulkChange.Cancel(query);
                    case 1 -> new BulkChange.Shift(query, shift);
                    case 2 -> new BulkChange.Redirect(requireNonNull(query.to()), requireNonNull(target));
                    case 3 -> new BulkChange.Discard(requireNonNull(query.to()));
                    default ->
                        throw new IllegalStateException(
                                "The job " + id + " comes from a later version of Delaywheel. Go on with it there.");
                };
        String operator = row.nextTextOrNull();
        String place = row.nextTextOrNull();
        int parts = row.nextInt();
        Instant earliest = map(row.nextLongOrNull(), Instant::ofEpochMilli);
        return new Locked(
                id,
                new BulkJob(
                        id.toString(),
                        change,
                        operator,
                        place == null,
                        row.nextLong(),
                        earliest,
                        row.nextLong(),
                        row.nextLong()),
                place,
                parts);
    }

    private static <T, R> @Nullable R map(@Nullable T value, Function<T, R> reader) {
        return value == null ? null : reader.apply(value);
    }

    /** Adds messages that the count has found, and notes where it goes on. */
    public static void add(Session session, Locked locked, List<Item> items, @Nullable String place, long nowMs) {
        int parts = locked.parts();
        for (List<Item> some : Chunks.of(items, PART)) {
            session.update(
                    "INSERT INTO delay_bulk_part (job, part, messages) VALUES (?, ?, ?)",
                    locked.id(),
                    parts++,
                    encode(some));
        }
        Long earliestMs = Stream.concat(
                        items.stream().map(Item::dueMs),
                        Stream.ofNullable(millis(locked.job().earliestDue())))
                .min(Long::compare)
                .orElse(null);
        session.update(
                "UPDATE delay_bulk SET place = ?, parts = ?, earliest = ?, selected = selected + ?, touched = ? WHERE id = ?",
                place,
                parts,
                earliestMs,
                items.size(),
                nowMs,
                locked.id());
    }

    public static Optional<Part> firstPart(Session session, UUID job) {
        return session.first(
                "SELECT part, messages FROM delay_bulk_part WHERE job = ? "
                        + session.dialect().orderBy("job", "part") + " LIMIT 1",
                row -> new Part(row.nextInt(), decode(row.nextBytes())),
                job);
    }

    /** Takes the first messages off a part, of which some were changed and the others skipped. */
    public static void pass(Session session, UUID job, Part part, int passed, int changed, long nowMs) {
        List<Item> left = part.items().subList(passed, part.items().size());
        if (left.isEmpty()) {
            session.update("DELETE FROM delay_bulk_part WHERE job = ? AND part = ?", job, part.number());
        } else {
            session.update(
                    "UPDATE delay_bulk_part SET messages = ? WHERE job = ? AND part = ?",
                    encode(left),
                    job,
                    part.number());
        }
        session.update(
                "UPDATE delay_bulk SET changed = changed + ?, skipped = skipped + ?, touched = ? WHERE id = ?",
                changed,
                passed - changed,
                nowMs,
                job);
    }

    /** Leaves a job to {@link #prune}. */
    public static void drop(Session session, UUID job) {
        session.update("UPDATE delay_bulk SET touched = ? WHERE id = ?", DROPPED, job);
    }

    /** Deletes some of a job that was dropped or last touched before a time, and tells whether there was one. */
    public static boolean prune(Session session, long beforeMs) {
        Optional<UUID> old = session.first(
                "SELECT id FROM delay_bulk WHERE touched < ? LIMIT 1 FOR UPDATE SKIP LOCKED", Row::nextId, beforeMs);
        old.ifPresent(job -> firstPart(session, job)
                .ifPresentOrElse(
                        first -> {
                            drop(session, job);
                            session.update(
                                    "DELETE FROM delay_bulk_part WHERE job = ? AND part < ?",
                                    job,
                                    first.number() + 200);
                        },
                        () -> session.update("DELETE FROM delay_bulk WHERE id = ?", job)));
        return old.isPresent();
    }

    private static byte[] encode(List<Item> items) {
        ByteBuffer out = ByteBuffer.allocate(items.size() * ITEM_BYTES);
        items.forEach(item -> out.putLong(item.id().getMostSignificantBits())
                .putLong(item.id().getLeastSignificantBits())
                .putLong(item.dueMs()));
        return out.array();
    }

    private static List<Item> decode(byte[] stored) {
        List<Item> items = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(stored); in.hasRemaining(); ) {
            items.add(new Item(new UUID(in.getLong(), in.getLong()), in.getLong()));
        }
        return items;
    }
}
