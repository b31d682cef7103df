package io.delaywheel.broker;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.bookkeeper.mledger.Position;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes a partition's {@link Rules} so that none is acted on before it is stored. Not thread-safe.
 *
 * <p>A change blocks its caller for one write to the metadata store: a filter cannot put an answer off without
 * disturbing the order of Exclusive and Failover subscriptions. After a write that failed, nobody knows which record a
 * reload would find. Until a later write succeeds, new entries are then shown to consumers and kept for intake too,
 * which a reload can turn into a repeat but never into a loss.
 */
final class RuleBook {

    static final Duration RETRY_AFTER = Duration.ofSeconds(10);

    private static final Logger LOG = LoggerFactory.getLogger(RuleBook.class);
    private static final Duration WRITE_LIMIT = Duration.ofSeconds(3);
    private static final int ATTEMPTS = 5;
    private static final long PAUSE_MILLIS = 20;

    private final String topic;
    private final Function<String, CompletableFuture<Void>> store;
    private final LongSupplier nanoTime;
    private Rules rules = Rules.NONE;
    private boolean unsettled;
    private long retryAtNanos;

    /** @throws IllegalArgumentException if the stored record cannot be read */
    RuleBook(
            String topic,
            @Nullable String stored,
            Function<String, CompletableFuture<Void>> store,
            LongSupplier nanoTime) {
        this.topic = topic;
        this.store = store;
        this.nanoTime = nanoTime;
        if (stored != null) {
            rules = Rules.parse(stored);
        }
    }

    Rules rules() {
        return rules;
    }

    boolean isUnsettled() {
        return unsettled;
    }

    /** Whether {@link #change} has work to do now. */
    boolean needs(Rule rule) {
        return unsettled ? nanoTime.getAsLong() - retryAtNanos >= 0 : !rule.equals(rules.last());
    }

    /** @param decided no entry after this position has had a verdict */
    void change(Rule rule, Position decided, Position firstRetained) {
        Rules changed = rules.from(firstRetained).then(decided, rule);
        unsettled = !write(changed);
        if (unsettled) {
            rules = rules.then(decided, Rule.OFF);
            retryAtNanos = nanoTime.getAsLong() + RETRY_AFTER.toNanos();
        } else {
            rules = changed;
            LOG.info("[{}] Intake's rules are now {}", topic, rules);
        }
    }

    private boolean write(Rules changed) {
        long deadline = nanoTime.getAsLong() + WRITE_LIMIT.toNanos();
        try {
            for (int attempt = 1; ; attempt++) {
                try {
                    store.apply(changed.toString()).get(deadline - nanoTime.getAsLong(), TimeUnit.NANOSECONDS);
                    return true;
                } catch (ExecutionException e) {
                    // The cursor writes the same node when it opens a ledger, and one of the two writes loses.
                    if (attempt == ATTEMPTS) {
                        throw e;
                    }
                    Thread.sleep(PAUSE_MILLIS);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } catch (ExecutionException | TimeoutException | RuntimeException e) {
            LOG.error("[{}] Cannot store intake's rules. Pulsar delays new messages until that works.", topic, e);
            return false;
        }
    }
}
