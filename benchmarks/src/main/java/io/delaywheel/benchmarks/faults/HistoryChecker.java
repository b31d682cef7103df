package io.delaywheel.benchmarks.faults;

import io.delaywheel.EngineSettings;
import io.delaywheel.MessageQuery;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.engine.Engine;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Compares the wheel's history with the answers that callers got, and with what consumers got. */
final class HistoryChecker {

    /** A row of history. */
    record Recorded(
            String id,
            boolean delivered,
            boolean attempted,
            long dueMillis,
            @Nullable String brokerId) {}

    private HistoryChecker() {}

    /** Reads the table whole, since a look-up for each message would take minutes. Intake's messages have a checker of their own. */
    static List<Recorded> read(Database database) {
        return database.jdbc()
                .query(
                        "SELECT id, fate, attempted, due, broker_id FROM delay_ending WHERE source_id IS NULL",
                        (row, index) -> new Recorded(
                                row.getObject(1) instanceof byte[] id
                                        ? new UUID(
                                                        ByteBuffer.wrap(id).getLong(0),
                                                        ByteBuffer.wrap(id).getLong(Long.BYTES))
                                                .toString()
                                        : row.getString(1),
                                row.getInt(2) == 0,
                                row.getInt(3) == 1,
                                row.getLong(4),
                                row.getString(5)));
    }

    /** What the wheel itself says; never, while it knows of a gap. */
    static long completeSinceMillis(Database database) {
        try (Engine engine = Engine.builder(new DriverManagerDataSource(database.url()))
                .settings(EngineSettings.builder().migrate(false).build())
                .open()) {
            return engine.inspection()
                    .history(MessageQuery.ALL.withName("any"), null, 1)
                    .completeSince()
                    .map(Instant::toEpochMilli)
                    .orElse(Long.MAX_VALUE);
        }
    }

    /**
     * Adds what is missing from history, or wrong in it.
     *
     * @param records whether an instance writes history. What those do must be there, whenever it was.
     */
    static void check(
            List<Recorded> history,
            long sinceMillis,
            List<Call> calls,
            List<Copy> copies,
            Predicate<String> records,
            Verdict verdict) {
        Map<String, List<Recorded>> endings = history.stream().collect(Collectors.groupingBy(Recorded::id));
        Map<String, List<Copy>> arrived = copies.stream().collect(Collectors.groupingBy(Copy::id));
        endings.forEach((id, own) -> {
            if (own.size() > 1 || !agrees(own.get(0), arrived.getOrDefault(id, List.of()))) {
                verdict.add(Finding.FALSE_ENDING, () -> " " + own + " beside " + arrived.get(id));
            }
        });
        arrived.forEach((id, own) -> {
            if (!endings.containsKey(id) && own.stream().anyMatch(copy -> copy.publishedMillis() >= sinceMillis)) {
                verdict.add(Finding.MISSING_ENDING, () -> " " + own);
            }
        });
        Map<Integer, String> ids = new HashMap<>();
        Set<String> neverCancelled = new HashSet<>();
        for (Call call : calls) {
            if (call.operation().verb() == Operation.Verb.SEND && call.answer() != null) {
                ids.put(call.operation().number(), call.answer());
                neverCancelled.add(call.answer());
            }
            String id = ids.get(call.operation().number());
            if (call.operation().verb() == Operation.Verb.CANCEL
                    && id != null
                    && call.attempt().fate() != Call.Fate.ROLLED_BACK
                    && (call.accepted() || call.answer() == null)) {
                neverCancelled.remove(id);
                if (call.attempt().fate() == Call.Fate.COMMITTED
                        && records.test(call.attempt().instance())
                        && !endings.containsKey(id)) {
                    verdict.add(Finding.MISSING_ENDING, () -> " " + call);
                }
            }
        }
        history.stream()
                .filter(one -> !one.delivered() && neverCancelled.contains(one.id()))
                .forEach(one -> verdict.add(Finding.FALSE_ENDING, () -> " nobody cancelled " + one));
    }

    /**
     * A broker that drops a repeat gives no id, and a message that was published twice must be marked so. Copies with one
     * publish time are one publish: Pulsar's client has sent it again after a lost connection, and tells nobody.
     */
    private static boolean agrees(Recorded ending, List<Copy> copies) {
        if (!ending.delivered()) {
            return copies.isEmpty();
        }
        long publishes = copies.stream()
                .map(copy -> List.of(copy.instance(), copy.publishedMillis()))
                .distinct()
                .count();
        return (publishes == 1 || ending.attempted())
                && copies.stream()
                        .anyMatch(copy -> copy.dueMillis() == ending.dueMillis()
                                && (ending.brokerId() == null
                                        ? Topics.isExactlyOnce(copy.topic())
                                        : ending.brokerId().equals(copy.brokerId())));
    }
}
