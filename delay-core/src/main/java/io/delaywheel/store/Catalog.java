package io.delaywheel.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.wheel.Hashes;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * The rows that messages share: destinations and schemas. Each is keyed by a hash of its content, so that callers need
 * not agree on ids, and is taken for stored only once it was seen after a commit.
 */
public final class Catalog {

    private static final Logger log = LoggerFactory.getLogger(Catalog.class);
    private static final Table DESTINATIONS = Table.of("delay_destination", "id BIGINT, topic TEXT");
    private static final Table SCHEMAS = Table.of("delay_schema", "id UUID, content BYTEA");

    private final Cache<Object, Object> storedIds = cache();
    private final Cache<Long, Destination> destinations = cache();
    private final Cache<UUID, PayloadSchema> schemas = cache();

    Catalog() {}

    private static <K, V> Cache<K, V> cache() {
        // Entries lapse so that rows which a restore of the database took away are written again.
        return Caffeine.newBuilder()
                .maximumSize(10_000)
                .expireAfterWrite(Duration.ofMinutes(1))
                .executor(Runnable::run)
                .build();
    }

    static long idOf(Destination destination) {
        return Hashes.of(destination.topic());
    }

    /** Takes nothing for stored any more. */
    public void forgetAll() {
        storedIds.invalidateAll();
    }

    long store(Session session, Destination destination) {
        if (storedIds.getIfPresent(destination) instanceof Long id) {
            return id;
        }
        long id = idOf(destination);
        store(session, DESTINATIONS, destination, id, destination.topic());
        return id;
    }

    @Nullable
    UUID store(Session session, @Nullable PayloadSchema schema) {
        if (schema == null) {
            return null;
        }
        if (storedIds.getIfPresent(schema) instanceof UUID id) {
            return id;
        }
        byte[] content = Codec.encode(schema);
        UUID id = Hashes.wide(content);
        store(session, SCHEMAS, schema, id, content);
        return id;
    }

    private void store(Session session, Table table, Object value, Object id, Object content) {
        // Looking first keeps the usual case free of locks and of waits for other transactions.
        if (!exists(session, table, id)) {
            session.dialect().insertIfAbsent(session, table, id, content);
        }
        session.afterCommit(new Confirmation(session, table, value, id));
    }

    Destination destination(Session session, long id) {
        return cached(
                destinations,
                id,
                () -> session.first(
                        "SELECT topic FROM delay_destination WHERE id = ?",
                        row -> new Destination(row.nextText()),
                        id));
    }

    /** The schema of an id, or null for no id. */
    public @Nullable PayloadSchema schema(Session session, @Nullable UUID id) {
        return id == null
                ? null
                : cached(
                        schemas,
                        id,
                        () -> session.first(
                                "SELECT content FROM delay_schema WHERE id = ?",
                                row -> Codec.decodeSchema(row.nextBytes()),
                                id));
    }

    private static <K, V> V cached(Cache<K, V> cache, K id, Supplier<Optional<V>> load) {
        V value = cache.getIfPresent(id);
        if (value == null) {
            value = load.get()
                    .orElseThrow(
                            () -> new IllegalStateException(
                                    "The row " + id + " is missing from delay_destination or"
                                            + " delay_schema. Schedule another message with the same topic and schema to write it again."));
            cache.put(id, value);
        }
        return value;
    }

    private static boolean exists(Session session, Table table, Object id) {
        return session.first("SELECT 1 FROM " + table.name() + " WHERE id = ?", Row::nextInt, id)
                .isPresent();
    }

    /** Looks again after the commit, because a rollback to a savepoint may have taken the row away before it. */
    private final class Confirmation implements Runnable {
        private final Session session;
        private final Table table;
        private final Object value;
        private final Object id;

        Confirmation(Session session, Table table, Object value, Object id) {
            this.session = session;
            this.table = table;
            this.value = value;
            this.id = id;
        }

        @Override
        public void run() {
            try {
                if (storedIds.getIfPresent(value) == null && exists(session, table, id)) {
                    storedIds.put(value, id);
                }
            } catch (DataAccessException e) {
                log.debug("Could not confirm a row of {}; the next send looks again", table.name(), e);
            }
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Confirmation confirmation && id.equals(confirmation.id);
        }

        @Override
        public int hashCode() {
            return id.hashCode();
        }
    }
}
