package io.delaywheel.internal.upkeep;

import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Ledger;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Goes round the heads of the finest level, a page at a time. It tells a new owner what is there, and finds what the
 * polls miss. It runs beside the delivery loop, which a walk over deleted rows therefore does not hold up.
 */
public final class Survey {

    private static final long REST_AFTER_FAILURE_MS = 500;

    private final Ledger ledger;
    private final Consumer<Heads.Fine> onHead;
    private final AtomicBoolean wanted = new AtomicBoolean();
    private boolean hurried;
    private long from = Long.MIN_VALUE;
    private long nextMs = Long.MIN_VALUE;

    public Survey(Ledger ledger, Consumer<Heads.Fine> onHead) {
        this.ledger = ledger;
        this.onHead = onHead;
    }

    /** Has it go round once, from now and without rest. Any thread may call it. */
    public void hurry() {
        wanted.set(true);
    }

    /** Whether a round that was asked for has still to end. */
    public boolean isHurried() {
        return hurried || wanted.get();
    }

    /** Reads a page if it is time, and returns how many milliseconds the next may wait. */
    public long keepUp() {
        long startedMs = ledger.clock().elapsedMs();
        if (wanted.getAndSet(false)) {
            hurried = true;
            from = Long.MIN_VALUE;
        } else if (startedMs < nextMs) {
            return nextMs - startedMs;
        }
        Heads.Page page;
        try {
            page = ledger.survey(from);
        } finally {
            // A survey that keeps failing must leave the thread to the cascade in between.
            nextMs = ledger.clock().elapsedMs() + REST_AFTER_FAILURE_MS;
        }
        page.heads().forEach(onHead);
        Long next = page.next();
        from = next == null ? Long.MIN_VALUE : next;
        hurried &= next != null;
        long tookMs = ledger.clock().elapsedMs() - startedMs;
        long restMs = hurried ? 0 : restMs(tookMs);
        nextMs = startedMs + tookMs + restMs;
        return restMs;
    }

    /** Where polls are exact, it only guards against changes by hand and takes a hundredth of the time at most. */
    private long restMs(long tookMs) {
        return Math.max(
                ledger.surveyRestMs(),
                ledger.pollsAreExact() ? 100 * tookMs : Math.max(ledger.pollWaitMs(tookMs), 8 * tookMs));
    }
}
