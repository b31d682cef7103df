package io.delaywheel.delivery;

import io.delaywheel.internal.Text;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Ends batches once their answers are written: frees their slots, holds the keys that failed, and tells the listener.
 * An answer whose row somebody has locked waits here, so that it causes no repeat.
 */
final class Settler {

    private final Store store;
    private final SettlementWriter writer;
    private final Connections connections;
    private final DeliveryListener listener;
    private final List<Answer> leftovers = new ArrayList<>();
    private int underWay;

    Settler(Store store, SettlementWriter writer, Connections connections, DeliveryListener listener) {
        this.store = store;
        this.writer = writer;
        this.connections = connections;
        this.listener = listener;
    }

    /** Hands a batch to the writer once its results are in. That may be on the broker client's thread. */
    void await(Batch batch, CompletableFuture<List<PublishResult>> results, Runnable wakeWriter) {
        underWay++;
        results.exceptionally(
                        error -> Collections.nCopies(batch.messages.size(), PublishResult.unknown(Text.reason(error))))
                .thenAccept(all -> {
                    writer.add(batch, all);
                    wakeWriter.run();
                })
                .exceptionally(error -> null);
    }

    boolean isIdle() {
        return underWay == 0 && leftovers.isEmpty();
    }

    /** Ends the batches that are written, and tells whether there were any. */
    boolean settleWritten() {
        boolean any = false;
        for (SettlementWriter.Written written = writer.nextWritten(); written != null; written = writer.nextWritten()) {
            takeIn(written.outcome());
            written.batches().forEach(this::finish);
            any = true;
        }
        return any;
    }

    /** Tries again where rows were locked. */
    void settleLeftovers() {
        SettlementWriter.Outcome outcome = writer.write(leftovers);
        leftovers.forEach(
                answer -> answer.slot().unsettled.remove(answer.pointer().keyHash()));
        leftovers.clear();
        takeIn(outcome);
    }

    private void takeIn(SettlementWriter.Outcome outcome) {
        outcome.locked()
                .forEach(answer -> answer.slot().unsettled.add(answer.pointer().keyHash()));
        leftovers.addAll(outcome.locked());
        for (Answer answer : outcome.done()) {
            Delivery message = answer.message().delivery();
            if (answer.settlement() == Settlement.PARK) {
                listener.parked(message, answer.reason());
            } else {
                listener.delivered(
                        message,
                        Duration.ofMillis(
                                Math.max(0, answer.atMs() - answer.pointer().dueMs())));
            }
        }
    }

    private void finish(Batch batch, List<Answer> answers) {
        List<Answer> retries = new ArrayList<>();
        boolean anyAcknowledged = false;
        for (Answer answer : answers) {
            if (answer.isRetry()) {
                retries.add(answer);
            } else {
                Delivery.Stamp stamp = answer.message().delivery().stamp();
                answer.slot().mayOweReplay = stamp == null || stamp.replay();
                answer.slot().release(answer.pointer().keyHash());
                anyAcknowledged |= answer.settlement() == Settlement.DELETE;
            }
        }
        connections.published(
                batch.lane,
                anyAcknowledged,
                hold(retries),
                retries.isEmpty() ? "" : retries.get(0).reason());
        batch.finish();
        underWay--;
    }

    /** Holds the keys of retries, and returns how many of them had not failed just before. */
    private int hold(List<Answer> retries) {
        Set<Long> keys = new HashSet<>();
        int newlyFailed = 0;
        for (Answer retry : retries) {
            retry.slot().mayOweReplay = true;
            long key = retry.pointer().keyHash();
            if (keys.add(key) && retry.slot().holdFailed(key, store.clock().elapsedMs(), store.settings())) {
                newlyFailed++;
            }
            if (!retry.reason().isEmpty()) {
                listener.failed(retry.message().delivery(), retry.reason());
            }
        }
        return newlyFailed;
    }
}
