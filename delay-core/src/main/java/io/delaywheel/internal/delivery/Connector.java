package io.delaywheel.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.NextMessage;
import io.delaywheel.spi.Publisher;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Connects to destinations ahead of their next message. What can wait is paced, so that thousands of destinations that
 * are dead, or not needed yet, leave the broker and the database to those that are.
 */
final class Connector {

    /** A first connection for a message that is due within this time does not wait. */
    static final long URGENT_MS = 2_000;

    private static final int MOST_AT_ONCE = 64;
    private static final int MOST_PACED_AT_ONCE = 32;

    private static final int LEAST_GROUP = 8;

    /** An attempt that takes longer makes room for another. */
    private static final long COUNTS_FOR_MS = 1_000;

    private final Ledger ledger;
    private final Publisher publisher;
    private final Agenda agenda;
    private final Isolation isolation;

    /** The latest head first: a destination that has long been overdue is more likely dead. */
    private final Ranking urgent = new Ranking();

    private final Paced early = new Paced(100);

    /** Few, since each failure costs the broker a look-up and its client lines in the log. */
    private final Paced retries = new Paced(20);

    private final List<Attempt> attempts = new ArrayList<>();

    private record Attempt(CompletableFuture<Void> connection, long startedMs, boolean isRetry) {}

    /** Destinations that wait for one of some tries a second. */
    private static final class Paced {

        private static final int MOST_SAVED_TRIES = 100;

        final Ranking waiting = new Ranking();
        private final long msPerTry;
        private long paidUntilMs = Long.MIN_VALUE;

        Paced(int triesPerSecond) {
            this.msPerTry = 1_000 / triesPerSecond;
        }

        List<DestinationState> take(int room, long elapsedMs) {
            paidUntilMs = Math.max(paidUntilMs, elapsedMs - MOST_SAVED_TRIES * msPerTry);
            List<DestinationState> taken = group(waiting, (int) Math.min(room, (elapsedMs - paidUntilMs) / msPerTry));
            paidUntilMs += taken.size() * msPerTry;
            return taken;
        }

        void refund() {
            paidUntilMs -= msPerTry;
        }
    }

    Connector(Ledger ledger, Publisher publisher, Agenda agenda) {
        this.ledger = ledger;
        this.publisher = publisher;
        this.agenda = agenda;
        this.isolation = new Isolation(ledger);
    }

    /** Queues a destination that has a message coming and no connection. */
    void add(DestinationState destination, long headMs) {
        Availability availability = destination.availability();
        if (availability.hasFailed()) {
            retries.waiting.put(destination, availability.deservesTryAtMs());
        } else if (headMs <= ledger.clock().nowMs() + URGENT_MS) {
            early.waiting.remove(destination);
            urgent.put(destination, -headMs);
        } else {
            early.waiting.put(destination, headMs);
        }
    }

    boolean hasWaiting() {
        return urgent.size() + early.waiting.size() + retries.waiting.size() > 0;
    }

    /** Starts the connections whose turn it is. */
    void start() {
        long elapsedMs = ledger.clock().elapsedMs();
        attempts.removeIf(attempt -> hasEnded(attempt, elapsedMs));
        Set<DestinationState> next = new LinkedHashSet<>(group(urgent, MOST_AT_ONCE - attempts.size()));
        next.addAll(retries.take(MOST_PACED_AT_ONCE - attempts.size(), elapsedMs));
        next.addAll(early.take(MOST_PACED_AT_ONCE - attempts.size(), elapsedMs));

        List<Look> looks = new ArrayList<>();
        for (DestinationState destination : next) {
            List<ShardState> coming = destination.shardsDueBy(Heads.NONE - 1);
            if (coming.isEmpty() || destination.availability().isConnecting()) {
                agenda.atNextPoll(destination);
            } else {
                looks.add(new Look(destination, coming.get(0)));
                agenda.now(destination);
            }
        }
        isolation.run(
                looks,
                some -> ledger.nextMessages(some.stream()
                        .collect(Collectors.toMap(
                                look -> look.destination().id(),
                                look -> look.shard().lease()))),
                (some, found) -> some.forEach(look -> connect(
                        look, requireNonNull(found.get(look.destination().id())))),
                (look, error) -> look.destination().availability().refused(error));
    }

    private record Look(DestinationState destination, ShardState shard) {}

    /** Each start costs a transaction, so a long queue waits until there is room for several. */
    private static List<DestinationState> group(Ranking waiting, int room) {
        return room < Math.min(waiting.size(), LEAST_GROUP) ? List.of() : waiting.take(room, Long.MAX_VALUE);
    }

    /** A retry that succeeds costs nothing, so destinations come back as fast as the broker takes them. */
    private boolean hasEnded(Attempt attempt, long elapsedMs) {
        boolean done = attempt.connection().isDone();
        if (done && attempt.isRetry() && !attempt.connection().isCompletedExceptionally()) {
            retries.refund();
        }
        return done || elapsedMs - attempt.startedMs() > COUNTS_FOR_MS;
    }

    /** A producer is opened with the schema of a real message, since one without would lock typed consumers out. */
    private void connect(Look look, NextMessage next) {
        DestinationState destination = look.destination();
        Availability availability = destination.availability();
        boolean isRetry = availability.hasFailed();
        destination.flows(next.flow());
        if (next.finding() != NextMessage.Finding.MESSAGE) {
            (isRetry ? retries : early).refund();
            if (next.finding() == NextMessage.Finding.NOTHING) {
                destination.foundEmpty(look.shard());
            }
        } else if (!next.flow().paused()) {
            CompletableFuture<Void> connection = publisher.connect(destination.to(), next.schema());
            availability.connecting(connection);
            attempts.add(new Attempt(connection, ledger.clock().elapsedMs(), isRetry));
            connection.whenComplete((unused, error) -> agenda.wake(destination)).exceptionally(error -> null);
        }
    }
}
