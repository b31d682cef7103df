package io.delaywheel.internal.tenancy;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.wheel.Hashes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * The open wheels that have one id. A replica and a second pool show the same id as their primary, but so does a database
 * that was made as a copy, which is a wheel of its own. To tell them apart, a row that means nothing is written on one side
 * and looked for on the other.
 */
record Twins(List<OpenWheel> wheels) {
    private static final Duration PROBE_WAIT = Duration.ofSeconds(2);
    private static final Executor THREADS = Threads.onePerTask("delay-opening");

    /** Keeps this instance's rows apart from those of others. */
    private static final long INSTANCE = UUID.randomUUID().getLeastSignificantBits();

    /** The wheels that have a row for replicas just now. All replicas look for the same one. */
    private static final Set<OpenWheel> MARKED = ConcurrentHashMap.newKeySet();

    /** The wheel whose tables a writable database leads to. */
    Optional<OpenWheel> withTablesOf(Database database) {
        if (wheels.isEmpty()) {
            return Optional.empty();
        }
        long token = UUID.randomUUID().getLeastSignificantBits();
        write(database, token);
        Optional<OpenWheel> same;
        try {
            same = firstThatHas("SELECT 1 FROM delay_flow WHERE destination = ?", token);
        } finally {
            delete(database, token);
        }
        if (same.isEmpty()) {
            requireOwnProducers(database);
        }
        return same;
    }

    /** The wheel whose writes reach a read-only database. A wheel's row is always the same, so a replica that lags sees an earlier attempt's. */
    Optional<OpenWheel> replicatedTo(Database replica) {
        Map<Long, OpenWheel> byToken = wheels.stream().collect(Collectors.toMap(Twins::tokenOf, wheel -> wheel));
        long untilNs = System.nanoTime() + PROBE_WAIT.toNanos();
        List<Long> seen = List.of();
        while (!wheels.isEmpty() && seen.isEmpty() && untilNs - System.nanoTime() > 0) {
            wheels.forEach(Twins::markForASecond);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            seen = replica.alone(session -> session.queryEach(
                    "SELECT destination FROM delay_flow WHERE %s",
                    session.dialect().matchNumbers("destination", List.copyOf(byToken.keySet())), Row::nextLong));
        }
        return seen.stream().findFirst().map(byToken::get);
    }

    private static long tokenOf(OpenWheel wheel) {
        return INSTANCE ^ Hashes.of(wheel.name());
    }

    private static void markForASecond(OpenWheel wheel) {
        if (MARKED.add(wheel)) {
            Database database = wheel.store().database();
            var unused = CompletableFuture.runAsync(() -> write(database, tokenOf(wheel)), THREADS)
                    .whenCompleteAsync(
                            (written, failure) -> delete(database, tokenOf(wheel)),
                            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, THREADS))
                    .whenComplete((deleted, failure) -> MARKED.remove(wheel));
        }
    }

    private static void write(Database database, long token) {
        database.runGuarded(session -> Flows.set(session, token, "paused", false));
    }

    private static void delete(Database database, long token) {
        database.runGuarded(session -> session.update("DELETE FROM delay_flow WHERE destination = ?", token));
    }

    /** The broker would take one wheel's messages for repeats of the other's. */
    private void requireOwnProducers(Database database) {
        database.alone(session -> session.first("SELECT producer FROM delay_stream LIMIT 1", Row::nextText))
                .flatMap(producer -> firstThatHas("SELECT 1 FROM delay_stream WHERE producer = ?", producer))
                .ifPresent(twin -> {
                    throw new IllegalStateException(
                            "It has the exactly-once producers of the wheel " + Text.quote(twin.name())
                                    + ", so one is a copy of the other. Empty delay_stream in the copy.");
                });
    }

    /** One that does not answer has nothing. Taking one wheel for two does no harm: they then share its shards, as two instances do. */
    private Optional<OpenWheel> firstThatHas(String query, Object value) {
        List<CompletableFuture<Optional<OpenWheel>>> answers = wheels.stream()
                .map(twin -> CompletableFuture.supplyAsync(
                                () -> twin.store()
                                        .database()
                                        .alone(session -> session.first(query, row -> twin, value)),
                                THREADS)
                        .exceptionally(down -> Optional.empty()))
                .toList();
        Waits.upTo(PROBE_WAIT, answers.stream());
        return answers.stream()
                .flatMap(answer -> answer.getNow(Optional.empty()).stream())
                .findFirst();
    }
}
