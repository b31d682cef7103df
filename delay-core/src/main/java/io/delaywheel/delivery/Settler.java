package io.delaywheel.delivery;

import io.delaywheel.StoredMessage;
import io.delaywheel.lease.Lease;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Text;
import io.delaywheel.store.Messages;
import io.delaywheel.store.Pointers;
import io.delaywheel.store.Session;
import io.delaywheel.store.Store;
import io.delaywheel.wheel.Level;
import io.delaywheel.wheel.Pointer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/**
 * Writes the ends of published batches to the database. Results wait in memory through a database outage, and past
 * rows that somebody has locked, so that neither causes a repeat.
 */
final class Settler {

    private final Store store;
    private final Connections connections;
    private final DeliveryListener listener;
    private final Queue<Published> published = new ConcurrentLinkedQueue<>();
    private final List<Leftover> leftovers = new ArrayList<>();
    private int underWay;

    private record Published(Batch batch, List<PublishResult> results, long atMs) {}

    /** A message to delete or park. */
    private record Step(Slot slot, Claimed message, Settlement settlement, String reason, long atMs) {
        Pointer pointer() {
            return message.pointer();
        }
    }

    private record Leftover(Lane lane, List<Step> steps) {}

    Settler(Store store, Connections connections, DeliveryListener listener) {
        this.store = store;
        this.connections = connections;
        this.listener = listener;
    }

    /** Queues a batch for settling once its results are in. That may be on the broker client's thread. */
    void await(Batch batch, CompletableFuture<List<PublishResult>> results, Runnable wake) {
        underWay++;
        results.exceptionally(
                        error -> Collections.nCopies(batch.messages.size(), PublishResult.unknown(Text.reason(error))))
                .thenAccept(all -> {
                    published.add(new Published(batch, all, store.clock().nowMs()));
                    wake.run();
                })
                .exceptionally(error -> null);
    }

    boolean isIdle() {
        return underWay == 0 && leftovers.isEmpty();
    }

    /** Settles the batches whose results are in, and tells whether there were any. */
    boolean settlePublished() {
        int count = published.size();
        for (int i = 0; i < count; i++) {
            settle(published.element());
            published.remove();
            underWay--;
        }
        return count > 0;
    }

    /** Tries again where rows were locked. */
    void settleLeftovers() {
        for (Leftover leftover : List.copyOf(leftovers)) {
            List<Step> locked = write(leftover.lane(), leftover.steps());
            leftovers.remove(0);
            leftover.steps()
                    .forEach(step -> step.slot().unsettled.remove(step.pointer().keyHash()));
            keep(leftover.lane(), locked);
        }
    }

    private void settle(Published done) {
        Batch batch = done.batch();
        List<Settlement> settlements = Settlement.of(
                batch.messages.stream()
                        .map(message -> message.pointer().keyHash())
                        .toList(),
                done.results());
        List<Step> steps = new ArrayList<>(settlements.size());
        List<Step> retries = new ArrayList<>();
        for (int i = 0; i < settlements.size(); i++) {
            Claimed message = batch.messages.get(i);
            Step step = new Step(
                    batch.slotOf(message),
                    message,
                    settlements.get(i),
                    done.results().get(i).reason(),
                    done.atMs());
            (step.settlement() == Settlement.RETRY ? retries : steps).add(step);
        }
        keep(batch.lane, write(batch.lane, steps));

        for (Step step : steps) {
            Delivery.Stamp stamp = step.message().delivery().stamp();
            step.slot().mayOweReplay = stamp == null || stamp.replay();
            step.slot().release(step.pointer().keyHash());
        }
        int newlyFailedKeys = hold(retries);
        connections.published(
                batch.lane,
                settlements.contains(Settlement.DELETE),
                newlyFailedKeys,
                retries.isEmpty() ? "" : retries.get(0).reason());
        batch.finish();
    }

    private int hold(List<Step> retries) {
        Set<Long> keys = new HashSet<>();
        int newlyFailed = 0;
        for (Step step : retries) {
            step.slot().mayOweReplay = true;
            long key = step.pointer().keyHash();
            if (keys.add(key) && step.slot().holdFailed(key, store.clock().elapsedMs(), store.settings())) {
                newlyFailed++;
            }
            if (!step.reason().isEmpty()) {
                listener.failed(step.message().delivery(), step.reason());
            }
        }
        return newlyFailed;
    }

    private void keep(Lane lane, List<Step> locked) {
        if (!locked.isEmpty()) {
            locked.forEach(step -> step.slot().unsettled.add(step.pointer().keyHash()));
            leftovers.add(new Leftover(lane, locked));
        }
    }

    /** Commits the steps, tells the listener, and returns those that have to wait for a lock. */
    private List<Step> write(Lane lane, List<Step> steps) {
        if (steps.isEmpty()) {
            return steps;
        }
        List<Step> waiting = new ArrayList<>();
        for (Step step : store.database().guarded(session -> write(session, lane, steps, waiting))) {
            if (step.settlement() == Settlement.PARK) {
                listener.parked(step.message().delivery(), step.reason());
            } else {
                listener.delivered(
                        step.message().delivery(),
                        Duration.ofMillis(
                                Math.max(0, step.atMs() - step.pointer().dueMs())));
            }
        }
        return waiting;
    }

    private List<Step> write(Session session, Lane lane, List<Step> steps, List<Step> waiting) {
        Lease.fence(session, steps.stream().map(step -> step.slot().lease).collect(Collectors.toSet()));
        List<Step> owned =
                steps.stream().filter(step -> !step.slot().lease.isLost()).toList();
        List<UUID> ids = owned.stream().map(step -> step.pointer().id()).toList();
        Map<UUID, Messages.Status> locked = Messages.tryLock(session, ids);
        Set<UUID> lockedByOthers = Messages.describe(
                        session,
                        ids.stream().filter(id -> !locked.containsKey(id)).toList())
                .keySet();

        Set<Long> stopped = new HashSet<>();
        List<Step> done = new ArrayList<>(owned.size());
        List<UUID> toDelete = new ArrayList<>(owned.size());
        Map<UUID, String> toPark = new HashMap<>();
        for (Step step : owned) {
            Pointer pointer = step.pointer();
            if (lockedByOthers.contains(pointer.id()) || stopped.contains(pointer.keyHash())) {
                stopped.add(pointer.keyHash());
                waiting.add(step);
                continue;
            }
            done.add(step);
            // Otherwise its tag was erased meanwhile, or an earlier try committed without our hearing of it.
            Messages.Status status = locked.get(pointer.id());
            if (status != null
                    && status.version() == pointer.version()
                    && status.state() != StoredMessage.State.PARKED) {
                if (step.settlement() == Settlement.PARK) {
                    toPark.put(pointer.id(), step.reason());
                } else {
                    toDelete.add(pointer.id());
                }
            }
        }
        Messages.delete(session, toDelete);
        Messages.park(session, lane.id, toPark, store.clock().nowMs());
        Pointers.delete(session, Level.SECONDS, done.stream().map(Step::pointer).toList());
        return done;
    }
}
