package io.delaywheel.internal.delivery;

import io.delaywheel.internal.delivery.once.Streams;
import io.delaywheel.internal.ledger.Claim;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Claimed;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.Poll;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Makes the claims that the queue plans, and hands their messages to the publisher. */
final class Claimer {

    /** Each exactly-once destination loads its streams in a transaction of its own. A turn spends this long on them. */
    private static final long LOADING_MS = 50;

    private final Ledger ledger;
    private final Publisher publisher;
    private final DeliveryListener listener;
    private final Streams streams;
    private final Settler settler;
    private final Agenda agenda;
    private final Isolation isolation;
    private final Gate gate;
    private final ClaimQueue queue;
    private final Set<DestinationState> connectedNow = new HashSet<>();
    private long turnStartedMs;

    Claimer(
            Ledger ledger,
            Publisher publisher,
            DeliveryListener listener,
            Streams streams,
            Settler settler,
            Agenda agenda,
            Memory memory) {
        this.ledger = ledger;
        this.publisher = publisher;
        this.listener = listener;
        this.streams = streams;
        this.settler = settler;
        this.agenda = agenda;
        this.isolation = new Isolation(ledger);
        this.gate = new Gate(ledger.settings(), ledger.clock(), this::withProducer);
        this.queue = new ClaimQueue(memory, ledger.settings().batchSize(), this::admit);
    }

    /**
     * Queues a destination that is connected and has something due.
     *
     * @param justConnected whether the publisher is to be believed for this turn without being asked again
     */
    void add(DestinationState destination, boolean justConnected) {
        if (justConnected) {
            connectedNow.add(destination);
        }
        queue.add(destination);
    }

    /**
     * Makes the claims of one turn, and tells whether there were any.
     *
     * @param goOn is asked before each
     */
    boolean claim(Poll.@Nullable Mark mark, BooleanSupplier goOn) {
        turnStartedMs = ledger.clock().elapsedMs();
        AtomicBoolean any = new AtomicBoolean();
        queue.forEachPlan(next -> {
            if (goOn.getAsBoolean()) {
                ClaimQueue.Plan plan = next.get();
                carryOut(plan, mark);
                any.compareAndSet(false, !plan.passes().isEmpty());
            }
        });
        connectedNow.clear();
        return any.get();
    }

    boolean hasWaiting() {
        return !queue.isEmpty();
    }

    private Optional<Gate.Pass> admit(DestinationState destination) {
        try {
            // It may have waited long in the queue.
            if (!connectedNow.contains(destination) && !publisher.isConnected(destination.to())) {
                agenda.now(destination);
                return Optional.empty();
            }
            Optional<Gate.Pass> pass = gate.admit(destination);
            if (pass.isEmpty()) {
                agenda.atNextPoll(destination);
            }
            return pass;
        } catch (RuntimeException e) {
            isolation.throwIfOutage(e);
            destination.availability().refused(e);
            agenda.now(destination);
            return Optional.empty();
        }
    }

    private List<ShardState> withProducer(DestinationState destination, List<ShardState> due) {
        boolean mayLoad = ledger.clock().elapsedMs() - turnStartedMs < LOADING_MS;
        Streams.Ready<ShardState> ready =
                streams.ready(destination.id(), destination.to(), due, mayLoad, () -> agenda.wake(destination));
        destination.availability().partlyRefused(ready.refusal());
        return ready.shards();
    }

    private void carryOut(ClaimQueue.Plan plan, Poll.@Nullable Mark mark) {
        Set<Gate.Pass> unused = Collections.newSetFromMap(new IdentityHashMap<>());
        unused.addAll(plan.passes());
        try {
            isolation.run(
                    plan.passes(),
                    passes -> ledger.claim(
                            requests(passes, plan.pool()), plan.pool().budget(), mark),
                    (passes, claims) -> {
                        for (int i = 0; i < passes.size(); i++) {
                            Batch batch = takeIn(passes.get(i), claims.get(i), plan.pool());
                            unused.remove(passes.get(i));
                            publish(batch);
                        }
                    },
                    (pass, error) -> pass.destination().availability().refused(error));
        } finally {
            unused.forEach(Gate.Pass::exitLeases);
            for (Gate.Pass pass : plan.passes()) {
                queue.served(pass.destination());
                agenda.now(pass.destination());
            }
        }
    }

    private List<ClaimRequest> requests(List<Gate.Pass> passes, Memory.Pool pool) {
        double scale = (double) ledger.settings().batchSize()
                / passes.stream().mapToInt(Gate.Pass::expected).sum();
        return passes.stream()
                .map(pass -> pass.request(scale, pool.roomFor(pass.destination())))
                .map(request -> request.with(streams.beforeClaim(request)))
                .toList();
    }

    private Batch takeIn(Gate.Pass pass, Claim claim, Memory.Pool pool) {
        DestinationState destination = pass.destination();
        streams.afterClaim(destination.id(), claim);
        destination.claimed(claim);
        for (Claimed message : claim.expired()) {
            listener.expired(
                    message.delivery(),
                    Duration.ofMillis(claim.atMs() - message.pointer().dueMs()));
        }
        claim.unreadable().forEach(one -> listener.parked(one.delivery(), one.fault()));
        return new Batch(pass, claim.messages(), pool, ledger.clock().elapsedMs());
    }

    private void publish(Batch batch) {
        if (!batch.messages().isEmpty()) {
            settler.await(batch, CompletableFuture.completedFuture(batch).thenCompose(this::send));
        }
    }

    private CompletableFuture<List<PublishResult>> send(Batch batch) {
        if (!batch.isOwned()) {
            return CompletableFuture.completedFuture(Collections.nCopies(
                    batch.messages().size(), PublishResult.notSent("The lease ran out before the publish")));
        }
        return publisher.publish(batch.destination().to(), batch.deliveries(), batch::isOwned);
    }
}
