package io.delaywheel.pulsar.internal.listener;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedCount;
import io.delaywheel.pulsar.internal.compacted.ReaderSetup;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Counts and logs the failures of a listener's handler. One whose database is down fails for every key, and must not fill the log. */
public final class HandlerFailures {

    private static final Logger log = LoggerFactory.getLogger("io.delaywheel.pulsar.CompactedListener");
    private static final int MAX_WARNINGS_PER_MINUTE = 10;

    private final ReaderSetup<?> setup;
    private final HandlerThread calls;
    private long minuteStartNanos = System.nanoTime();
    private int thisMinute;

    public HandlerFailures(ReaderSetup<?> setup, HandlerThread calls) {
        this.setup = setup;
        this.calls = calls;
    }

    /** Makes a call that is not tried again. */
    public void signal(String name, Set<String> keys, HandlerThread.UserCode call) {
        calls.call(keys, call, e -> report(e, "in " + name, ""));
    }

    /** Reports that a part of the handler has failed, with a sentence on what follows. */
    public void report(Throwable failure, String part, String sequel) {
        setup.counts().increment(CompactedCount.HANDLER_FAILURES);
        long now = System.nanoTime();
        if (now - minuteStartNanos > TimeUnit.MINUTES.toNanos(1)) {
            minuteStartNanos = now;
            thisMinute = 0;
        }
        log.atLevel(++thisMinute <= MAX_WARNINGS_PER_MINUTE ? Level.WARN : Level.DEBUG)
                .setCause(failure)
                .log("The handler of {} failed {}.{}", Text.quote(setup.topic()), part, sequel);
    }
}
