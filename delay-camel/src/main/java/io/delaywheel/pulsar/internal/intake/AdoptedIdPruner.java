package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.Adoption.Position;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Drops the remembered ids of messages that the broker will not hand over again.
 *
 * <p>It first waits out a grace period, because a repeat may already be in the queue of this or another instance.
 */
public final class AdoptedIdPruner {

    private static final long BUDGET_NANOS = Duration.ofMillis(100).toNanos();

    private final Adopter adopter;
    private final long graceNanos;
    private final Map<String, Progress> partitions = new HashMap<>();

    private static final class Progress {
        @Nullable
        Position latest;

        @Nullable
        Position ripening;

        long ripeAtNanos;
    }

    public AdoptedIdPruner(Adopter adopter, Duration grace) {
        this.adopter = adopter;
        graceNanos = grace.toNanos();
    }

    /** The subscription's cursor is durably at this position or beyond. */
    void passed(String partition, Position position) {
        partitions.computeIfAbsent(partition, name -> new Progress()).latest = position;
    }

    /** Forgets what is ripe, for a short while at most. */
    void forgetSome() {
        long start = System.nanoTime();
        partitions.forEach((partition, progress) -> {
            if (progress.ripening == null) {
                progress.ripening = progress.latest;
                progress.latest = null;
                progress.ripeAtNanos = start + graceNanos;
            }
            while (progress.ripening != null
                    && start - progress.ripeAtNanos >= 0
                    && System.nanoTime() - start < BUDGET_NANOS) {
                if (adopter.forget(partition, progress.ripening) == 0) {
                    progress.ripening = null;
                }
            }
        });
    }
}
