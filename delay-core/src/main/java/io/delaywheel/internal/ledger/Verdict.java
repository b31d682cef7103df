package io.delaywheel.internal.ledger;

import io.delaywheel.spi.PublishResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What happens to a message after an attempt to publish it. */
public enum Verdict {
    DELETE,
    RETRY,
    PARK;

    /**
     * Judges a batch. Behind a message that is retried, every later one of its key is retried too, even if it was
     * acknowledged, so that a key's last value is also the last to arrive.
     *
     * @param keys the key of each message, in the order of publishing
     */
    static List<Verdict> of(List<Long> keys, List<PublishResult> results) {
        Set<Long> retried = new HashSet<>();
        List<Verdict> verdicts = new ArrayList<>(results.size());
        for (int i = 0; i < results.size(); i++) {
            Verdict own =
                    switch (results.get(i).status()) {
                        case ACKNOWLEDGED -> DELETE;
                        case REJECTED -> PARK;
                        case NOT_SENT, UNKNOWN -> RETRY;
                    };
            if (own == RETRY) {
                retried.add(keys.get(i));
            }
            verdicts.add(retried.contains(keys.get(i)) ? RETRY : own);
        }
        return verdicts;
    }
}
