package io.delaywheel.internal.delivery;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.delivery.once.Streams;
import io.delaywheel.internal.ledger.Answer;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.Settled;
import io.delaywheel.internal.ledger.Verdict;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Follows each batch from its publish to its end, and then tells its destination and the listener. An answer whose
 * row somebody has locked waits here, so that it causes no repeat.
 */
final class Settler {

    private final Ledger ledger;
    private final SettlementWriter writer;
    private final Streams streams;
    private final DeliveryListener listener;
    private final List<Leftover> leftovers = new ArrayList<>();
    private int batchesUnderWay;
    private long bytesUnderWay;

    private record Leftover(DestinationState destination, Answer answer) {}

    Settler(Ledger ledger, SettlementWriter writer, Streams streams, DeliveryListener listener) {
        this.ledger = ledger;
        this.writer = writer;
        this.streams = streams;
        this.listener = listener;
    }

    /** Hands a batch to the writer once its results are in. That may be on the broker client's thread. */
    void await(Batch batch, CompletableFuture<List<PublishResult>> results, Runnable wakeWriter) {
        batchesUnderWay++;
        bytesUnderWay += batch.bytes();
        results.exceptionally(error ->
                        Collections.nCopies(batch.messages().size(), PublishResult.unknown(Text.reason(error))))
                .thenAccept(all -> {
                    writer.add(batch, all);
                    wakeWriter.run();
                })
                .exceptionally(error -> null);
    }

    boolean isIdle() {
        return batchesUnderWay == 0 && leftovers.isEmpty();
    }

    /** The memory that the batches of all destinations hold. */
    long bytesUnderWay() {
        return bytesUnderWay;
    }

    /** Ends the batches that are written, and tells whether there were any. */
    boolean settleWritten() {
        boolean any = false;
        for (SettlementWriter.Written written = writer.nextWritten(); written != null; written = writer.nextWritten()) {
            Set<Answer> locked = lockedIn(written.settled());
            written.settled().done().forEach(this::announce);
            written.batches().forEach((batch, answers) -> finish(batch, answers, locked));
            any = true;
        }
        return any;
    }

    /** Tries again where rows were locked. */
    void settleLeftovers() {
        Settled settled = ledger.settle(leftovers.stream().map(Leftover::answer).toList());
        Set<Answer> locked = lockedIn(settled);
        List<Leftover> tried = List.copyOf(leftovers);
        leftovers.clear();
        tried.forEach(one -> one.destination().setUnsettled(one.answer(), false));
        tried.stream()
                .filter(one -> locked.contains(one.answer()))
                .forEach(one -> keep(one.destination(), one.answer()));
        settled.done().forEach(this::announce);
    }

    private void finish(Batch batch, List<Answer> answers, Set<Answer> locked) {
        for (Answer answer : answers) {
            if (answer.isRetry() && !answer.reason().isEmpty()) {
                listener.failed(answer.message().delivery(), answer.reason());
            } else if (!locked.isEmpty() && locked.contains(answer)) {
                keep(batch.destination(), answer);
            }
        }
        streams.answered(batch.destination().id(), answers);
        batch.destination().answered(answers);
        batch.exitLeases();
        bytesUnderWay -= batch.bytes();
        batchesUnderWay--;
    }

    private void keep(DestinationState destination, Answer answer) {
        destination.setUnsettled(answer, true);
        leftovers.add(new Leftover(destination, answer));
    }

    private void announce(Answer answer) {
        Delivery message = answer.message().delivery();
        if (answer.verdict() == Verdict.PARK) {
            listener.parked(message, answer.reason());
        } else {
            listener.delivered(
                    message,
                    Duration.ofMillis(
                            Math.max(0, answer.atMs() - answer.pointer().dueMs())));
        }
    }

    /** By identity, which spares hashing the payloads. */
    private static Set<Answer> lockedIn(Settled settled) {
        Set<Answer> locked =
                Collections.newSetFromMap(new IdentityHashMap<>(settled.locked().size()));
        locked.addAll(settled.locked());
        return locked;
    }
}
