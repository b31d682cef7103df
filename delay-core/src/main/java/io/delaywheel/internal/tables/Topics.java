package io.delaywheel.internal.tables;

import io.delaywheel.Destination;
import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The topics of destination ids, as operators see them. A topic is <em>lost</em> while its row in {@code
 * delay_destination} is gone or holds no topic name. It is then shown under a stand-in that is made of its id, and that
 * an operator can give back in place of the topic.
 */
public final class Topics {

    private static final String STAND_IN = "persistent://unreadable/destination/";
    private static final Pattern STAND_IN_ID = Pattern.compile(Pattern.quote(STAND_IN) + "(-?\\d{1,19})");
    private static final int IDS_PER_STATEMENT = 500;

    private Topics() {}

    /** A destination with its id. */
    public record Topic(long id, Destination to, boolean lost) {

        /** Reads {@link Topics#columns}. */
        public static Topic read(Row row) throws SQLException {
            return of(row.nextLong(), row.nextTextOrNull());
        }

        private static Topic of(long id, @Nullable String stored) {
            Optional<Destination> to = stored == null ? Optional.empty() : Catalog.decodeDestination(id, stored);
            return new Topic(id, to.orElseGet(() -> standIn(id)), to.isEmpty());
        }
    }

    /** Two columns of a query: a destination's id, and its topic or null. */
    public static String columns(String id) {
        return id + ", (SELECT MIN(d.topic) FROM delay_destination d WHERE d.id = " + id + ")";
    }

    /** The topic of each of the ids. */
    public static Map<Long, Topic> read(Session session, Collection<Long> ids) {
        Map<Long, Topic> topics = new HashMap<>();
        for (List<Long> chunk : Chunks.of(List.copyOf(ids), IDS_PER_STATEMENT)) {
            session.query(
                            "SELECT id, MIN(topic) FROM delay_destination WHERE id IN ("
                                    + Chunks.repeat("?", ", ", chunk.size()) + ") GROUP BY id",
                            Topic::read,
                            chunk.toArray())
                    .forEach(topic -> topics.put(topic.id(), topic));
        }
        ids.forEach(id -> topics.computeIfAbsent(id, gone -> Topic.of(gone, null)));
        return topics;
    }

    static Destination standIn(long id) {
        return new Destination(STAND_IN + id);
    }

    /** The id of a destination that an operator names, who may give a stand-in. */
    public static long idOf(Destination to) {
        return standsFor(to).orElseGet(() -> Catalog.idOf(to));
    }

    /** As {@link #idOf}, and it sees to it that a real topic has its row, even if the catalog remembers one. */
    public static long store(Session session, Catalog catalog, Destination to) {
        return standsFor(to).orElseGet(() -> {
            if (read(session, List.of(Catalog.idOf(to))).values().stream().anyMatch(Topic::lost)) {
                catalog.forgetAll();
            }
            return catalog.store(session, to);
        });
    }

    public static boolean isStandIn(Destination to) {
        return standsFor(to).isPresent();
    }

    private static Optional<Long> standsFor(Destination to) {
        return Optional.of(STAND_IN_ID.matcher(to.topic()))
                .filter(Matcher::matches)
                .map(parts -> new BigInteger(parts.group(1)))
                .filter(id -> id.bitLength() < Long.SIZE)
                .map(BigInteger::longValue);
    }
}
