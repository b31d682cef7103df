package io.delaywheel.delivery;

import io.delaywheel.spi.PublishResult;
import io.delaywheel.wheel.Pointer;
import java.util.ArrayList;
import java.util.List;

/**
 * The broker's answer on one message, and what follows from it.
 *
 * @param atMs when the answer came
 */
record Answer(Slot slot, Claimed message, Settlement settlement, String reason, long atMs) {

    static List<Answer> of(Batch batch, List<PublishResult> results, long atMs) {
        List<Settlement> settlements = Settlement.of(
                batch.messages.stream()
                        .map(message -> message.pointer().keyHash())
                        .toList(),
                results);
        List<Answer> answers = new ArrayList<>(results.size());
        for (int i = 0; i < results.size(); i++) {
            Claimed message = batch.messages.get(i);
            answers.add(new Answer(
                    batch.slotOf(message),
                    message,
                    settlements.get(i),
                    results.get(i).reason(),
                    atMs));
        }
        return answers;
    }

    Pointer pointer() {
        return message.pointer();
    }

    boolean isRetry() {
        return settlement == Settlement.RETRY;
    }
}
