package io.delaywheel.internal.tables;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.FirstTimes;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.wheel.Hashes;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rows that messages share: destinations and schemas. Each is keyed by a hash of its content, so that callers need
 * not agree on ids, and is taken for stored only once a transaction that did not write it has seen it.
 */
public final class Catalog {

    private static final Logger log = LoggerFactory.getLogger(Catalog.class);
    private static final FirstTimes UNREADABLE_DESTINATIONS = new FirstTimes();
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

    public static long idOf(Destination destination) {
        return Hashes.of(destination.topic());
    }

    /** Takes nothing for stored any more. */
    public void forgetAll() {
        storedIds.invalidateAll();
    }

    public long store(Session session, Destination destination) {
        if (knownId(session, destination) instanceof Long id) {
            return id;
        }
        long id = idOf(destination);
        store(session, DESTINATIONS, destination, id, destination.topic());
        return id;
    }

    public @Nullable UUID store(Session session, @Nullable PayloadSchema schema) {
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
        } else if (writers.getIfPresent(session.transaction()) == null && !session.readsUncommitted()) {
            storedIds.put(value, id);
        }
        session.memo().put(value, id);
    }

    private @Nullable Object knownId(Session session, Object value) {
        Object id = storedIds.getIfPresent(value);
        return id == null ? session.memo().get(value) : id;
    }

    /** The destination of an id, for display. One whose row is missing or unreadable gets a name made of the id. */
    Destination destination(Session session, long id) {
        return cached(
                        destinations,
                        id,
                        () -> session.first(
                                        "SELECT topic FROM delay_destination WHERE id = ? LIMIT 1", Row::nextText, id)
                                .flatMap(topic -> decodeDestination(id, topic)))
                .orElseGet(() -> Topics.standIn(id));
    }

    /** Empty for a row that holds no topic name, which must not keep the others from being read. */
    public static Optional<Destination> decodeDestination(long id, String topic) {
        try {
            return Optional.of(new Destination(topic));
        } catch (IllegalArgumentException e) {
            if (UNREADABLE_DESTINATIONS.isFirst(id)) {
                log.error(
                        "Row {} in delay_destination holds {}, which is no topic name. Its messages wait until the row"
                                + " is mended.",
                        id,
                        Text.quote(topic));
            }
            return Optional.empty();
        }
    }

    /**
     * The schema of an id, or null for no id.
     *
     * @throws UnreadableRowException if its row is missing or cannot be decoded
     */
    public @Nullable PayloadSchema schema(Session session, @Nullable UUID id) {
        if (id == null) {
            return null;
        }
        return cached(
                        schemas,
                        id,
                        () -> session.first("SELECT content FROM delay_schema WHERE id = ? LIMIT 1", Row::nextBytes, id)
                                .map(content -> decodeSchema(id, content)))
                .orElseThrow(() -> new UnreadableRowException(
                        "Row " + id + " is missing from delay_schema. Schedule another message with the same schema to"
                                + " write it again, then retry.",
                        null));
    }

    private static PayloadSchema decodeSchema(UUID id, byte[] content) {
        try {
            return Codec.decodeSchema(content);
        } catch (RuntimeException e) {
            throw new UnreadableRowException(
                    "Row " + id + " in delay_schema cannot be decoded. Mend the row and retry, or discard the message.",
                    e);
        }
    }

    private static <K, V> Optional<V> cached(Cache<K, V> cache, K id, Supplier<Optional<V>> load) {
        V known = cache.getIfPresent(id);
        if (known != null) {
            return Optional.of(known);
        }
        Optional<V> loaded = load.get();
        loaded.ifPresent(value -> cache.put(id, value));
        return loaded;
    }

    private static boolean exists(Session session, Table table, Object id) {
        return session.first("SELECT 1 FROM " + table.name() + " WHERE id = ? LIMIT 1", Row::nextInt, id)
                .isPresent();
    }
}
