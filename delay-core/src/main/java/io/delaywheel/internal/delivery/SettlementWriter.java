package io.delaywheel.internal.delivery;

import io.delaywheel.internal.RetryDeadline;
import io.delaywheel.internal.ledger.Answer;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.Settled;
import io.delaywheel.spi.PublishResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Has the ledger settle the batches that the broker has answered. It touches none of the loop's state, so it can run
 * beside it. Answers wait here through a database outage, which therefore causes no repeat. So do those that the
 * database refuses, while the others go past them.
 */
final class SettlementWriter {

    private final Ledger ledger;
    private final Runnable wake;
    private final Isolation isolation;
    private final Queue<Answered> answered = new ConcurrentLinkedQueue<>();
    private final Queue<Written> written = new ConcurrentLinkedQueue<>();
    private final Queue<Refusal> refusals = new ConcurrentLinkedQueue<>();
    private final Queue<Answered> refused = new PriorityQueue<>(Comparator.comparingLong(one -> one.retry.untilMs()));

    private static final class Answered {
        final Batch batch;
        final List<PublishResult> results;
        final long atMs;
        final RetryDeadline retry = new RetryDeadline();

        Answered(Batch batch, List<PublishResult> results, long atMs) {
            this.batch = batch;
            this.results = results;
            this.atMs = atMs;
        }
    }

    /** Batches that were settled in one transaction, each with its answers. */
    record Written(Map<Batch, List<Answer>> batches, Settled settled) {}

    /** A batch whose settlement has failed more than once, though the database serves others. */
    record Refusal(Batch batch, RuntimeException error) {}

    /** @param wake asks for a call of {@link #writeAnswered} */
    SettlementWriter(Ledger ledger, Runnable wake) {
        this.ledger = ledger;
        this.wake = wake;
        this.isolation = new Isolation(ledger);
    }

    /** Any thread may call it. */
    void add(Batch batch, List<PublishResult> results) {
        batch.answeredAt(ledger.clock().elapsedMs());
        answered.add(new Answered(batch, results, ledger.clock().nowMs()));
        wake.run();
    }

    @Nullable
    Written nextWritten() {
        return written.poll();
    }

    @Nullable
    Refusal nextRefusal() {
        return refusals.poll();
    }

    /** Writes the batches that are waiting, up to about a full claim of messages, and tells whether there were any. */
    boolean writeAnswered() {
        List<Answered> next = new ArrayList<>();
        int messages = 0;
        for (Iterator<Answered> queue = answered.iterator();
                queue.hasNext() && messages < ledger.settings().batchSize(); ) {
            Answered one = queue.next();
            next.add(one);
            messages += one.results.size();
        }
        write(next, answered);
        Answered again = refused.peek();
        boolean retries = again != null && !again.retry.isWaiting(ledger.clock().elapsedMs());
        if (retries) {
            write(List.of(again), refused);
        }
        return retries || !next.isEmpty();
    }

    /** @param queue where they are the first, and stay until they are written or refused */
    private void write(List<Answered> all, Queue<Answered> queue) {
        isolation.run(
                all,
                this::settle,
                (some, done) -> {
                    some.forEach(one -> queue.remove());
                    written.add(done);
                },
                (one, error) -> {
                    queue.remove();
                    if (one.retry.hasFailed()) {
                        refusals.add(new Refusal(one.batch, error));
                    }
                    one.retry.fail(ledger.clock().elapsedMs(), ledger.settings());
                    refused.add(one);
                });
    }

    private Written settle(List<Answered> some) {
        Map<Batch, List<Answer>> batches = new LinkedHashMap<>();
        List<Answer> all = new ArrayList<>();
        for (Answered one : some) {
            List<Answer> answers = Answer.of(one.batch.messages(), one.results, one.atMs);
            batches.put(one.batch, answers);
            all.addAll(answers);
        }
        return new Written(batches, ledger.settle(all));
    }
}
