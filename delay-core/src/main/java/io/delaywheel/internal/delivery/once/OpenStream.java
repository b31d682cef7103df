package io.delaywheel.internal.delivery.once;

import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.internal.RetryDeadline;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.Answer;
import io.delaywheel.internal.ledger.StreamPosition;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The deduplicated stream of one destination and shard, under one lease. */
final class OpenStream {

    private static final Logger log = LoggerFactory.getLogger(Streams.class);

    /** A producer name is often busy for a moment after a handover. A refusal that lasts longer is an outage. */
    private static final long REFUSED_FOR_MS = 5_000;

    /** Refusals that lie further apart than this and a back-off are not in a row. */
    private static final long RUN_GAP_MS = 90_000;

    private final Destination to;
    private final Lease lease;
    private final String producer;
    private final EngineSettings settings;
    private final RetryDeadline retry = new RetryDeadline();

    private Deduplication deduplication;
    private @Nullable CompletableFuture<Long> opening;
    private long highestSent = -1;
    private boolean mayOweReplay = true;
    private boolean behind;

    /** Why it last failed to open, or null if it opened. */
    private @Nullable String refusal;

    /** The elapsed time of the first failure in a row. */
    private long refusedSinceMs;

    private long refusedLastMs;

    OpenStream(Destination to, Lease lease, String producer, Deduplication deduplication, EngineSettings settings) {
        this.to = to;
        this.lease = lease;
        this.producer = producer;
        this.deduplication = deduplication;
        this.settings = settings;
    }

    Lease lease() {
        return lease;
    }

    /** See {@link StreamPosition#behind()}. */
    boolean isBehind() {
        return behind;
    }

    /** Whether its producer is open. If not, it starts to open it, and runs {@code wake} when that has ended. */
    boolean open(Deduplication current, long elapsedMs, Runnable wake) {
        if (retry.isWaiting(elapsedMs)) {
            return false;
        }
        CompletableFuture<Long> attempt = opening;
        if (attempt == null) {
            deduplication = current;
            attempt = current.open(producer, lease.epoch(), lease::isValid);
            if (!attempt.isDone()) {
                attempt.whenComplete((unused, error) -> wake.run()).exceptionally(error -> null);
            }
        }
        opening = attempt.isDone() ? null : attempt;
        if (opening != null) {
            return false;
        }
        try {
            highestSent = Math.max(highestSent, attempt.join());
            retry.reset();
            refusal = null;
            return true;
        } catch (CompletionException e) {
            refused(Text.reason(e), elapsedMs);
            return false;
        }
    }

    /** Why it cannot open, once that has lasted. */
    Optional<String> lastingRefusal() {
        return refusedLastMs - refusedSinceMs >= REFUSED_FOR_MS ? Optional.ofNullable(refusal) : Optional.empty();
    }

    /** Where it stands. A claim may commit without our hearing of it, so from now on a replay may be owed. */
    StreamPosition beforeClaim() {
        StreamPosition position = new StreamPosition(producer, deduplication, highestSent, mayOweReplay, behind);
        mayOweReplay = true;
        return position;
    }

    void afterClaim(StreamPosition position) {
        highestSent = position.highestSent();
        mayOweReplay = position.mayOweReplay();
        behind = position.behind();
    }

    /** Nothing is owed once all messages of a claim with fresh stamps have ended. A replay may have been a part. */
    void answered(List<Answer> answers) {
        mayOweReplay = answers.stream().anyMatch(answer -> {
            Delivery.Stamp stamp = answer.message().delivery().stamp();
            return answer.isRetry() || stamp == null || stamp.replay();
        });
    }

    /** Frees its producer name. */
    void release() {
        deduplication.release(producer);
    }

    void replacedBy(String successor) {
        release();
        if (behind) {
            log.error(
                    "The broker has sequence ids up to {} from producer {} on {}, which the database has not reached."
                            + " Was it restored? Publishing goes on as {}; messages delivered since the backup are repeated.",
                    highestSent,
                    producer,
                    to,
                    successor);
        }
    }

    private void refused(String reason, long elapsedMs) {
        boolean longAgo = elapsedMs - refusedLastMs > settings.maxBackoff().toMillis() + RUN_GAP_MS;
        refusal = reason;
        refusedLastMs = elapsedMs;
        if (!retry.hasFailed() || longAgo) {
            refusedSinceMs = elapsedMs;
            log.debug("Producer {} on {} cannot open yet and is retried: {}", producer, to, reason);
        }
        retry.fail(elapsedMs, settings);
    }
}
