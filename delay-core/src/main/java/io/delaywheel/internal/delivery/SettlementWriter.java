package io.delaywheel.internal.delivery;

import io.delaywheel.internal.ledger.Answer;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.Settled;
import io.delaywheel.spi.PublishResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Has the ledger settle the batches that the broker has answered. It touches none of the loop's state, so it can run
 * beside it. Answers wait here through a database outage, which therefore causes no repeat.
 */
final class SettlementWriter {

    private final Ledger ledger;
    private final Queue<Answered> answered = new ConcurrentLinkedQueue<>();
    private final Queue<Written> written = new ConcurrentLinkedQueue<>();

    private record Answered(Batch batch, List<PublishResult> results, long atMs) {}

    /** Batches that were settled in one transaction, each with its answers. */
    record Written(Map<Batch, List<Answer>> batches, Settled settled) {}

    SettlementWriter(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Any thread may call it. */
    void add(Batch batch, List<PublishResult> results) {
        answered.add(new Answered(batch, results, ledger.clock().nowMs()));
    }

    @Nullable
    Written nextWritten() {
        return written.poll();
    }

    /** Writes the batches that are waiting, up to about a full claim of messages, and tells whether there were any. */
    boolean writeAnswered() {
        Map<Batch, List<Answer>> batches = new LinkedHashMap<>();
        List<Answer> all = new ArrayList<>();
        for (Answered next : answered) {
            List<Answer> answers = Answer.of(next.batch().messages(), next.results(), next.atMs());
            batches.put(next.batch(), answers);
            all.addAll(answers);
            if (all.size() >= ledger.settings().batchSize()) {
                break;
            }
        }
        if (batches.isEmpty()) {
            return false;
        }
        written.add(new Written(batches, ledger.settle(all)));
        batches.forEach((batch, answers) -> answered.remove());
        return true;
    }
}
