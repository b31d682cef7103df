package io.delaywheel.internal.admin;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Inspection.Accuracy;
import io.delaywheel.Inspection.Count;
import io.delaywheel.Operations.Flow;
import io.delaywheel.StoredMessage;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.internal.admin.DestinationRanges.Range;
import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.Topics;
import io.delaywheel.internal.tables.Topics.Topic;
import io.delaywheel.internal.wheel.Level;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Collects the destinations of a status. It starts from what they have in the tables, and then looks up their topics. */
final class DestinationStatuses {

    private static final int PARKED_PER_DESTINATION = 1_000;
    private static final int QUIET_DESTINATIONS = 100;
    private static final int GLANCE = 1_000;
    private static final Count NONE = new Count(0, Accuracy.EXACT);

    private final Session session;
    private final Map<Long, Found> found = new HashMap<>();

    /** What is known of one destination so far. */
    private static final class Found {
        final Topic topic;
        Flow flow = Flow.FREE;
        boolean imminent;

        @Nullable
        Instant oldestOverdue;

        Count parked = NONE;

        @Nullable
        String downReason;

        Found(Topic topic) {
            this.topic = topic;
        }
    }

    DestinationStatuses(Session session) {
        this.session = session;
    }

    /** Adds the destinations that have pointers on the finest level. */
    void addImminent(DestinationRanges finest, int shards, long nowMs) {
        finest.ranges().forEach(range -> addImminent(range, nowMs));
        for (Topic topic : Topics.read(session, finest.large()).values()) {
            addImminent(topic, DueScan.oldestOverdue(session, shards, DueIndex.finest(topic.id()), nowMs));
        }
    }

    /** The earliest pointer is seldom stale, or set to a past time. Only where it is are the messages of the others looked up. */
    private void addImminent(Range range, long nowMs) {
        String ready = """
                (SELECT GREATEST(m.due, m.scheduled) FROM delay_message m
                 WHERE m.id = p.id AND m.due = p.due AND m.destination = p.destination AND m.state <> %s)""".formatted(MessageRow.codeOf(StoredMessage.State.PARKED));
        String sql = """
                SELECT %1$s, CASE WHEN h.due < ? THEN COALESCE(
                    (SELECT p.due FROM %2$s WHERE p.destination = h.destination AND p.due = h.due AND %3$s = p.due LIMIT 1),
                    (SELECT MIN(%3$s) FROM %2$s WHERE p.destination = h.destination AND p.due < ?)) END
                FROM (SELECT p.destination, MIN(p.due) AS due FROM %2$s
                      WHERE p.destination BETWEEN ? AND ? GROUP BY p.destination) h""".formatted(Topics.columns("h.destination"), DestinationRanges.finestTable(session), ready);
        session.query(
                        sql,
                        row -> Map.entry(Topic.read(row), Optional.ofNullable(row.nextLongOrNull())),
                        nowMs,
                        nowMs,
                        range.first(),
                        range.last())
                .forEach(head -> addImminent(
                        head.getKey(),
                        head.getValue()
                                .map(readyMs -> Instant.ofEpochMilli(Math.min(readyMs, nowMs)))
                                .orElse(null)));
    }

    private void addImminent(Topic topic, @Nullable Instant oldestOverdue) {
        Found one = add(topic);
        one.imminent = true;
        one.oldestOverdue = oldestOverdue;
    }

    /** Adds the destinations of overdue messages that are still on a coarse level. */
    void addUncascaded(List<MessageRow> overdue) {
        Map<Long, Long> oldest =
                overdue.stream().collect(Collectors.toMap(MessageRow::destination, MessageRow::readyMs, Math::min));
        for (Topic topic : Topics.read(session, oldest.keySet()).values()) {
            Found one = add(topic);
            Instant since = Instant.ofEpochMilli(requireNonNull(oldest.get(topic.id())));
            one.oldestOverdue =
                    one.oldestOverdue == null || since.isBefore(one.oldestOverdue) ? since : one.oldestOverdue;
        }
    }

    /** Notes why destinations are down. Nobody tries one with nothing imminent, so its reason is out of date. */
    void addReasons(Map<Long, String> reasons) {
        found.forEach((id, one) -> one.downReason = one.imminent ? reasons.get(id) : null);
    }

    /** Adds the destinations that are paused or have a rate. */
    void addControlled() {
        session.query(
                        "SELECT " + Topics.columns("f.destination")
                                + ", f.paused, f.per_second FROM delay_flow f WHERE f.paused OR f.per_second IS NOT NULL",
                        row -> Map.entry(Topic.read(row), new Flow(row.nextBoolean(), row.nextDoubleOrNull())))
                .forEach(flow -> add(flow.getKey()).flow = flow.getValue());
    }

    /** Adds the destinations that have parked messages. */
    void addParked() {
        Count many = new Count(PARKED_PER_DESTINATION, Accuracy.AT_LEAST);
        DestinationRanges parked = DestinationRanges.of(session, "delay_parked p", PARKED_PER_DESTINATION);
        Topics.read(session, parked.large()).values().forEach(topic -> add(topic).parked = many);
        for (Range range : parked.ranges()) {
            countByTopic(session, "delay_parked p", range, "")
                    .forEach((topic, count) -> add(topic).parked =
                            count < PARKED_PER_DESTINATION ? new Count(count, Accuracy.EXACT) : many);
        }
    }

    /**
     * Counts the rows of each destination in a range.
     *
     * @param table a table under the alias {@code p}
     * @param narrowing a further condition that starts with AND, or nothing
     */
    static Map<Topic, Long> countByTopic(
            Session session, String table, Range range, String narrowing, Object... arguments) {
        String sql = """
                SELECT %s, c.n FROM (SELECT p.destination, COUNT(*) AS n FROM %s
                                     WHERE p.destination BETWEEN ? AND ? %s GROUP BY p.destination) c""".formatted(Topics.columns("c.destination"), table, narrowing);
        Object[] all = Chunks.flatten(List.of(new Object[] {range.first(), range.last()}, arguments));
        return session.query(sql, row -> Map.entry(Topic.read(row), row.nextLong()), all).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /**
     * Adds some of the destinations whose messages all lie further ahead, and each of them whose topic is lost. The
     * coarse levels have no index by destination. So a small one is read whole, and a large one gets a glance, beyond
     * which any destination that was ever used may have messages.
     *
     * @param pending the size of each level
     */
    void addQuiet(Function<Level, Count> pending) {
        List<Level> levels = Level.COARSE.stream()
                .filter(level -> pending.apply(level).value() > 0)
                .toList();
        if (levels.isEmpty()) {
            return;
        }
        Predicate<Level> small = level -> pending.apply(level).accuracy() == Accuracy.EXACT;
        String rows = levels.stream()
                .map(level -> "(SELECT destination FROM %s LIMIT %s)"
                        .formatted(Pointers.table(level).name(), small.test(level) ? StatusReader.EXACT_UP_TO : GLANCE))
                .collect(Collectors.joining(" UNION ALL "));
        List<Topic> seen = session.query(
                "SELECT " + Topics.columns("q.destination") + " FROM (SELECT DISTINCT destination FROM (" + rows
                        + ") x) q",
                Topic::read);
        seen.stream().filter(Topic::lost).forEach(this::add);
        int most = found.size() + QUIET_DESTINATIONS;
        addUpTo(most, seen);
        if (!levels.stream().allMatch(small) && found.size() < most) {
            List<Topic> known = session.query(
                    "SELECT id, topic FROM delay_destination ORDER BY id LIMIT ?", Topic::read, QUIET_DESTINATIONS);
            addUpTo(most, known.stream().filter(topic -> !topic.lost()).toList());
        }
    }

    private void addUpTo(int most, List<Topic> topics) {
        topics.stream()
                .sorted(Comparator.comparing(topic -> topic.to().topic()))
                .takeWhile(topic -> found.size() < most)
                .forEachOrdered(this::add);
    }

    private Found add(Topic topic) {
        return found.computeIfAbsent(topic.id(), id -> new Found(topic));
    }

    /** What was collected, by topic. */
    List<DestinationStatus> list() {
        return found.values().stream()
                .map(one -> new DestinationStatus(
                        one.topic.to(),
                        one.flow,
                        one.imminent,
                        one.oldestOverdue,
                        one.parked,
                        one.topic.lost(),
                        one.downReason))
                .sorted(Comparator.comparing(status -> status.to().topic()))
                .toList();
    }
}
