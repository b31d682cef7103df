package io.delaywheel.internal.tables;

import io.delaywheel.EngineSettings;
import java.util.function.IntSupplier;

/**
 * How often a wheel looks at its tables while nothing happens. Among more than a few, each is thrifty, or idle tenants would
 * keep their databases busy.
 */
public record Pace(EngineSettings settings, IntSupplier wheels) {
    private static final int FEW = 4;
    private static final long THRIFTY_POLL_MS = 500;

    private boolean isThrifty() {
        return wheels.getAsInt() > FEW;
    }

    /** The wait between polls while none finds a message that is nearly due. */
    public long quietPollMs() {
        long usualMs = settings.pollInterval().toMillis();
        return isThrifty() ? Math.max(usualMs, Math.min(5 * usualMs, THRIFTY_POLL_MS)) : usualMs;
    }

    public long leaseMs() {
        return isThrifty() ? Math.min(settings.lease().toMillis() / 4, 1_500) : 400;
    }

    /** For the cascade, which has a minute in hand, and the sweeping. */
    public long cascadeMs() {
        return isThrifty() ? 5_000 : 500;
    }

    public long seriesMs() {
        return isThrifty() ? 2_500 : 1_000;
    }

    public long pruningMs() {
        return isThrifty() ? 10_000 : 2_000;
    }

    /** The least rest between two pages of the survey, which matters more where polls are not exact. */
    public long surveyMs(boolean pollsAreExact) {
        if (pollsAreExact) {
            return isThrifty() ? 10_000 : 1_000;
        }
        return isThrifty() ? 2_000 : 0;
    }
}
