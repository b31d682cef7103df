package io.delaywheel.internal.delivery;

import static java.util.Objects.requireNonNull;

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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    private final Agenda agenda;
    private final Isolation isolation;
    private final Map<DestinationState, List<Answer>> leftovers = new LinkedHashMap<>();
    private int batchesUnderWay;

    Settler(Ledger ledger, SettlementWriter writer, Streams streams, DeliveryListener listener, Agenda agenda) {
        this.ledger = ledger;
        this.writer = writer;
        this.streams = streams;
        this.listener = listener;
        this.agenda = agenda;
        this.isolation = new Isolation(ledger);
    }

    /** Hands a batch to the writer once its results are in. That may be on the broker client's thread. */
    void await(Batch batch, CompletableFuture<List<PublishResult>> results) {
        batchesUnderWay++;
        results.exceptionally(error ->
                        Collections.nCopies(batch.messages().size(), PublishResult.unknown(Text.reason(error))))
                .thenAccept(all -> writer.add(batch, all))
                .exceptionally(error -> null);
    }

    boolean hasLeftovers() {
        return !leftovers.isEmpty();
    }

    boolean isIdle() {
        return batchesUnderWay == 0 && leftovers.isEmpty();
    }

    /** Ends the batches that are written, and takes a destination for down whose batch the database refuses. */
    void settleWritten() {
        for (SettlementWriter.Refusal refusal = writer.nextRefusal(); refusal != null; refusal = writer.nextRefusal()) {
            refused(refusal.batch().destination(), refusal.error());
        }
        for (SettlementWriter.Written written = writer.nextWritten(); written != null; written = writer.nextWritten()) {
            Set<Answer> locked = lockedIn(written.settled());
            written.settled().done().forEach(this::announce);
            written.batches().forEach((batch, answers) -> finish(batch, answers, locked));
        }
    }

    /** Tries again where rows were locked. */
    void settleLeftovers() {
        long elapsedMs = ledger.clock().elapsedMs();
        isolation.run(
                leftovers.keySet().stream()
                        .filter(destination -> destination.availability().backsOffUntilMs() <= elapsedMs)
                        .toList(),
                some -> ledger.settleLocked(some.stream()
                        .flatMap(destination -> requireNonNull(leftovers.get(destination)).stream())
                        .toList()),
                this::settledLeftovers,
                this::refused);
    }

    private void settledLeftovers(List<DestinationState> destinations, Settled settled) {
        Set<Answer> locked = lockedIn(settled);
        for (DestinationState destination : destinations) {
            List<Answer> tried = requireNonNull(leftovers.remove(destination));
            tried.forEach(answer -> destination.setUnsettled(answer, false));
            tried.stream().filter(locked::contains).forEach(answer -> keep(destination, answer));
            agenda.now(destination);
        }
        settled.done().forEach(this::announce);
    }

    private void refused(DestinationState destination, RuntimeException error) {
        destination.availability().broken(Availability.reasonOf(error));
        agenda.now(destination);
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
        batch.end();
        batchesUnderWay--;
        agenda.now(batch.destination());
    }

    private void keep(DestinationState destination, Answer answer) {
        destination.setUnsettled(answer, true);
        leftovers.computeIfAbsent(destination, unused -> new ArrayList<>()).add(answer);
    }

    private void announce(Answer answer) {
        Delivery message = answer.message().delivery();
        if (answer.verdict() == Verdict.PARK) {
            listener.parked(message, answer.reason());
        } else {
            listener.delivered(
                    message,
                    Duration.ofMillis(
                            Math.max(0, answer.atMs() - answer.message().readyMs())));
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
