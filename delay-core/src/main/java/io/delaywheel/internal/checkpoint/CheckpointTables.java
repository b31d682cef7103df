package io.delaywheel.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.Checkpoints;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.spi.Checkpoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The statements on one checkpoint. */
record CheckpointTables(long id, String name) {

    static final int PAGE = 2_000;

    private static final Table CHECKPOINTS =
            Table.of("delay_checkpoint", "id BIGINT, name TEXT, generation BIGINT, epoch BIGINT");
    private static final Table LEASES =
            Table.of("delay_checkpoint_lease", "id BIGINT, epoch BIGINT, owner TEXT, expires BIGINT");
    private static final Table KEY = Table.of("delay_checkpoint_key", "checkpoint_id BIGINT, key_hash UUID");
    private static final Table KEYS = Table.of(
            KEY.name(), "checkpoint_id BIGINT, key_hash UUID, message_key BYTEA, generation BIGINT, mark BIGINT");

    /** The checkpoint's row. */
    record Head(@Nullable String topic, long generation, long epoch) {}

    private record Stored(UUID hash, String key, long generation, long mark) {}

    static CheckpointTables of(String name) {
        return new CheckpointTables(Hashes.of(Checks.label("checkpoint", name)), name);
    }

    static List<Checkpoints.Status> list(Session session, long nowMs) {
        return session.query(
                "SELECT c.name, c.topic, l.owner, l.expires FROM delay_checkpoint c LEFT JOIN delay_checkpoint_lease l ON l.id = c.id ORDER BY c.name",
                row -> {
                    String name = row.nextText();
                    String topic = row.nextTextOrNull();
                    String owner = row.nextTextOrNull();
                    return new Checkpoints.Status(name, topic, row.nextLong() > nowMs ? owner : null);
                });
    }

    /** Its epoch starts anywhere, so that the hold of a deleted checkpoint fits no later one. */
    void create(Session session) {
        session.dialect()
                .insertIfAbsent(
                        session,
                        CHECKPOINTS,
                        id,
                        name,
                        0L,
                        ThreadLocalRandom.current().nextLong(Long.MAX_VALUE / 2));
    }

    /** @param lock a locking clause, or nothing */
    Optional<Head> head(Session session, String lock) {
        return session.first(
                "SELECT topic, generation, epoch FROM delay_checkpoint WHERE id = ? " + lock,
                row -> new Head(row.nextTextOrNull(), row.nextLong(), row.nextLong()),
                id);
    }

    boolean isLeased(Session session, long nowMs) {
        return session.first(
                        "SELECT 1 FROM delay_checkpoint_lease WHERE id = ? AND expires > ?", Row::nextInt, id, nowMs)
                .isPresent();
    }

    /** Gives the locked checkpoint a new head, and with it to an owner or to nobody. */
    void handOver(Session session, Head next, @Nullable String owner, long expiresMs) {
        session.update(
                "UPDATE delay_checkpoint SET topic = ?, generation = ?, epoch = ? WHERE id = ?",
                next.topic(),
                next.generation(),
                next.epoch(),
                id);
        session.dialect().upsertRows(session, LEASES, 1, Collections.singletonList(new Object[] {
            id, next.epoch(), owner, expiresMs
        }));
    }

    /** Sets the end of a lease, and tells whether it is still that epoch's. */
    boolean renew(Session session, long epoch, long expiresMs) {
        session.update(
                "UPDATE delay_checkpoint_lease SET expires = ? WHERE id = ? AND epoch = ?", expiresMs, id, epoch);
        // A driver may count only the rows that have changed.
        return session.first("SELECT 1 FROM delay_checkpoint_lease WHERE id = ? AND epoch = ?", Row::nextInt, id, epoch)
                .isPresent();
    }

    /** Reads the keys behind one, and returns the last of a full page. */
    @Nullable
    UUID readPage(Session session, UUID after, long generation, ObjLongConsumer<String> action) {
        List<Stored> page = page(session, after);
        page.forEach(one -> action.accept(one.key(), one.generation() == generation ? one.mark() : Checkpoint.NO_MARK));
        return page.size() < PAGE ? null : page.get(PAGE - 1).hash();
    }

    private List<Stored> page(Session session, UUID after) {
        return session.query(
                "SELECT key_hash, message_key, generation, mark FROM "
                        + session.dialect().byPrimaryKey(KEY.name(), "k") + " WHERE checkpoint_id = ? AND key_hash > ? "
                        + session.dialect().orderBy("checkpoint_id", "key_hash") + " LIMIT ?",
                row -> new Stored(row.nextId(), new String(row.nextBytes(), UTF_8), row.nextLong(), row.nextLong()),
                id,
                after,
                PAGE);
    }

    void write(Session session, long generation, Map<String, OptionalLong> marks) {
        List<Object[]> held = new ArrayList<>();
        List<Object[]> deleted = new ArrayList<>();
        marks.forEach((key, mark) -> {
            byte[] bytes = key.getBytes(UTF_8);
            mark.ifPresentOrElse(
                    value -> held.add(new Object[] {id, Hashes.wide(bytes), bytes, generation, value}),
                    () -> deleted.add(new Object[] {id, Hashes.wide(bytes)}));
        });
        if (!held.isEmpty()) {
            session.dialect().upsertRows(session, KEYS, 2, held);
        }
        if (!deleted.isEmpty()) {
            session.dialect().deleteRows(session, KEY, deleted);
        }
    }

    /** Whether exactly these marks are stored. */
    boolean holds(Session session, long generation, Map<String, OptionalLong> marks) {
        return marks.entrySet().stream()
                .allMatch(wanted -> session.first(
                                "SELECT CASE WHEN generation = ? THEN mark ELSE 0 END FROM delay_checkpoint_key WHERE checkpoint_id = ? AND key_hash = ?",
                                row -> OptionalLong.of(row.nextLong()),
                                generation,
                                id,
                                Hashes.wide(wanted.getKey().getBytes(UTF_8)))
                        .orElse(OptionalLong.empty())
                        .equals(wanted.getValue()));
    }

    /** Deletes a page of keys or, with none left, the checkpoint. Tells whether it is gone. */
    boolean deleteSome(Session session) {
        List<Stored> page = page(session, Ids.ZERO);
        if (!page.isEmpty()) {
            session.dialect()
                    .deleteRows(
                            session,
                            KEY,
                            page.stream()
                                    .map(one -> new Object[] {id, one.hash()})
                                    .toList());
            return false;
        }
        session.update("DELETE FROM delay_checkpoint_lease WHERE id = ?", id);
        session.update("DELETE FROM delay_checkpoint WHERE id = ?", id);
        return true;
    }
}
