package io.delaywheel.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.wheel.Hashes;
import java.sql.Connection;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows that messages share: destinations and schemas. Each is keyed by a hash of its content, so that callers need
 * not agree on ids, and is taken for stored only once a transaction that did not write it has seen it.
 */
public final class Catalog {

    /** The destinations without their copies, for a FROM clause. */
    static final String EACH_DESTINATION = "(SELECT id, MIN(topic) AS topic FROM delay_destination GROUP BY id)";

    private static final Table DESTINATIONS = Table.of("delay_destination", "id BIGINT, writer BIGINT, topic TEXT");
    private static final Table SCHEMAS = Table.of("delay_schema", "id UUID, writer BIGINT, content BYTEA");

    private final Cache<Object, Object> storedIds = cache();
    private final Cache<Long, Destination> destinations = cache();
    private final Cache<UUID, PayloadSchema> schemas = cache();

    private final Cache<Object, Boolean> writers =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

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
        if (knownId(session, destination) instanceof Long id) {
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
        if (knownId(session, schema) instanceof UUID id) {
            return id;
        }
        byte[] content = Codec.encode(schema);
        UUID id = Hashes.wide(content);
        store(session, SCHEMAS, schema, id, content);
        return id;
    }

    private void store(Session session, Table table, Object value, Object id, Object content) {

        if (!exists(session, table, id)) {
            writers.put(session.transaction(), true);
            session.update(table.insertOne(), id, UUID.randomUUID().getLeastSignificantBits(), content);
        } else if (writers.getIfPresent(session.transaction()) == null
                && session.jdbc("read the isolation level", Connection::getTransactionIsolation)
                        != Connection.TRANSACTION_READ_UNCOMMITTED) {
            storedIds.put(value, id);
        }
        session.sharedIds.put(value, id);
    }

    private @Nullable Object knownId(Session session, Object value) {
        Object id = storedIds.getIfPresent(value);
        return id == null ? session.sharedIds.get(value) : id;
    }

    Destination destination(Session session, long id) {
        return cached(
                destinations,
                id,
                () -> session.first(
                        "SELECT topic FROM delay_destination WHERE id = ? LIMIT 1",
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
                                "SELECT content FROM delay_schema WHERE id = ? LIMIT 1",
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
        return session.first("SELECT 1 FROM " + table.name() + " WHERE id = ? LIMIT 1", Row::nextInt, id)
                .isPresent();
    }
}
