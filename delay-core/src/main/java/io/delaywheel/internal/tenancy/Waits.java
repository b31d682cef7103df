package io.delaywheel.internal.tenancy;

import io.delaywheel.internal.Text;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounded waits for work on other threads. The caller looks at what has come of it. */
final class Waits {
    /** As long as a pool waits for a connection by default. */
    static final Duration LIMIT = Duration.ofSeconds(30);

    private static final Logger log = LoggerFactory.getLogger(Waits.class);

    private Waits() {}

    static void upToLimit(CompletableFuture<?> work) {
        upTo(LIMIT, Stream.of(work));
    }

    static void upTo(Duration limit, Stream<? extends CompletableFuture<?>> work) {
        try {
            CompletableFuture.allOf(work.toArray(CompletableFuture<?>[]::new))
                    .get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            log.debug("Going on without some work: {}", Text.reason(e));
        }
    }
}
