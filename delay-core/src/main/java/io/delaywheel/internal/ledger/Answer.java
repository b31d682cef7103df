package io.delaywheel.internal.ledger;

import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.PublishResult;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The broker's answer on one message, and what follows from it.
 *
 * @param atMs when the answer came
 * @param brokerId see {@link PublishResult#brokerId()}
 */
public record Answer(
        Claimed message,
        Verdict verdict,
        String reason,
        long atMs,
        @Nullable Object brokerId) {

    /**
     * The answers on the messages of one claim.
     *
     * @param results one for each of the messages, which are in the order of publishing
     */
    public static List<Answer> of(List<Claimed> messages, List<PublishResult> results, long atMs) {
        List<Verdict> verdicts = Verdict.of(
                messages.stream().map(message -> message.pointer().keyHash()).toList(), results);
        List<Answer> answers = new ArrayList<>(results.size());
        for (int i = 0; i < results.size(); i++) {
            answers.add(new Answer(
                    messages.get(i),
                    verdicts.get(i),
                    results.get(i).reason(),
                    atMs,
                    results.get(i).brokerId()));
        }
        return answers;
    }

    public Pointer pointer() {
        return message.pointer();
    }

    public boolean isRetry() {
        return verdict == Verdict.RETRY;
    }
}
