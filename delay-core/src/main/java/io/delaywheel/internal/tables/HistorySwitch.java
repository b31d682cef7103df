package io.delaywheel.internal.tables;

import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.DatabaseClock;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.schema.Compatibility;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the {@link HistoryRule}. It lies in the tables so that an instance without the setting records too, and is
 * read again by whichever transaction ends a message after a second has passed.
 */
public final class HistorySwitch {

    private static final Logger log = LoggerFactory.getLogger(HistorySwitch.class);
    private static final long FRESH_MS = 1_000;
    private static final long LOOK_AGAIN_MS = 60_000;

    private final Compatibility compatibility;
    private final DatabaseClock clock;
    private final AtomicLong lookedMs;
    private volatile @Nullable Reading latest;

    private record Reading(HistoryRule rule, long atMs) {}

    HistorySwitch(Compatibility compatibility, DatabaseClock clock) {
        this.compatibility = compatibility;
        this.clock = clock;
        this.lookedMs = new AtomicLong(clock.elapsedMs());
    }

    /** The rule as it was at most a second ago. */
    public HistoryRule rule(Session session) {
        Reading known = latest;
        return known != null && clock.elapsedMs() - known.atMs() < FRESH_MS ? known.rule() : read(session);
    }

    /** The rule as it is now. */
    public HistoryRule read(Session session) {
        long nowMs = clock.elapsedMs();
        HistoryRule rule = hasTables(session, nowMs) ? HistoryRule.read(session) : HistoryRule.NONE;
        Reading known = latest;
        // A caller's snapshot can be older than what is known.
        if (session.isJoined() && known != null && rule.version() < known.rule().version()) {
            return known.rule();
        }
        latest = new Reading(rule, nowMs);
        return rule;
    }

    /** An instance that only schedules has no thread that would notice a new addition. */
    private boolean hasTables(Session session, long nowMs) {
        long beforeMs = lookedMs.get();
        if (!compatibility.has(Addition.HISTORY)
                && nowMs - beforeMs > LOOK_AGAIN_MS
                && lookedMs.compareAndSet(beforeMs, nowMs)) {
            compatibility.lookAgain(session);
        }
        return compatibility.has(Addition.HISTORY);
    }

    /** Makes an instance's setting the wheel's, if it has one. */
    void apply(Database database, EngineSettings settings) {
        Duration retention = settings.historyRetention();
        HistoryRule found = database.alone(this::read);
        if (retention == null) {
            if (found.isOn()) {
                log.info(
                        "This wheel keeps its history for {}, as set before. To turn it off, set history.retention to 0s.",
                        Duration.ofMillis(found.retentionMs()));
            }
            return;
        }
        Map<Long, Destination> topics = HistoryRule.byId(settings.historyDestinations().stream());
        Predicate<HistoryRule> isSet = rule -> rule.retentionMs() == retention.toMillis()
                && (!rule.isOn() || rule.topics().equals(topics));
        if (compatibility.has(Addition.HISTORY) && !isSet.test(found)) {
            database.alone(session -> {
                HistoryRule before = HistoryRule.lock(session);
                if (!isSet.test(before)) {
                    long sinceMs = sinceMs(before, topics, clock.read(session));
                    new HistoryRule(before.version() + 1, retention.toMillis(), sinceMs, topics).write(session);
                }
                return read(session);
            });
            log.info(
                    "The history of this wheel is now {}, for every instance.",
                    retention.isZero() ? "off" : "kept for " + retention);
        }
    }

    /** What was pruned stays missing, and other instances take a moment to record what they did not before. */
    private static long sinceMs(HistoryRule before, Map<Long, Destination> topics, long nowMs) {
        boolean nothingNew = before.isOn()
                && (before.topics().isEmpty()
                        || (!topics.isEmpty() && topics.keySet().stream().allMatch(before::covers)));
        return nothingNew ? Math.max(before.sinceMs(), before.oldestMs(nowMs)) : nowMs + FRESH_MS;
    }
}
