package io.delaywheel.internal.delivery;

import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.internal.NoBrokerException;
import io.delaywheel.internal.RetryDeadline;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.WheelClock;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** Whether one destination is up, and when it is tried again if not. It tells the listener of each change. */
final class Availability {

    private static final long LONGEST_OUTAGE_THAT_COUNTS_MS = 3_600_000;

    private final Destination to;
    private final EngineSettings settings;
    private final WheelClock clock;
    private final Outages outages;
    private final RetryDeadline retry = new RetryDeadline();

    private @Nullable CompletableFuture<Void> connecting;
    /** The reason that its outage began with, while that lasts. */
    private @Nullable String announced;

    /** Whether it went down by failing publishes, so that only an acknowledgement shows that it is up again. */
    private boolean failsPublishes;

    /** Whether some of its shards have long been unable to open their producers. */
    private boolean partlyRefused;

    /** How many keys have failed since the last acknowledgement. */
    private int failedKeys;

    private long firstFailureMs;
    private long lastFailureMs;
    private boolean suspect;

    Availability(Destination to, EngineSettings settings, WheelClock clock, Outages outages) {
        this.to = to;
        this.settings = settings;
        this.clock = clock;
        this.outages = outages;
    }

    /** The elapsed time before which it is not tried again. */
    long backsOffUntilMs() {
        return retry.untilMs();
    }

    boolean hasFailed() {
        return retry.hasFailed();
    }

    /** Its rank where not all can be retried: as long after its last failure as it had been down by then. */
    long deservesTryAtMs() {
        return lastFailureMs + Math.min(lastFailureMs - firstFailureMs, LONGEST_OUTAGE_THAT_COUNTS_MS);
    }

    /** Whether the database has refused its last claim, which makes it unfit to share one. */
    boolean isSuspect() {
        return suspect;
    }

    boolean failsPublishes() {
        return failsPublishes;
    }

    boolean isConnecting() {
        return connecting != null;
    }

    void connecting(CompletableFuture<Void> connection) {
        connecting = connection;
    }

    /** Takes in how the connection under way has ended, if it has, and tells whether it has just succeeded. */
    boolean takeInConnection() {
        CompletableFuture<Void> connection = connecting;
        if (connection == null || !connection.isDone()) {
            return false;
        }
        connecting = null;
        Throwable failure = connection.handle((unused, error) -> error).join();
        if (failure != null) {
            down(Text.reason(failure));
        }
        return failure == null;
    }

    void connected() {
        if (!failsPublishes) {
            up();
        }
    }

    private void backOff() {
        lastFailureMs = clock.elapsedMs();
        firstFailureMs = retry.hasFailed() ? firstFailureMs : lastFailureMs;
        retry.fail(lastFailureMs, settings);
    }

    /** Takes in that its own work has failed while the database serves others. Once may be chance. */
    void refused(RuntimeException error) {
        if (suspect || !(error instanceof DataAccessException)) {
            broken(reasonOf(error));
        }
        suspect = true;
    }

    void acceptedByDatabase() {
        suspect = false;
    }

    static String reasonOf(RuntimeException error) {
        return (error instanceof DataAccessException ? "The database refuses the work on its messages: " : "")
                + Text.reason(error);
    }

    /**
     * Takes in how a batch ended. One failing key is that key's trouble; a second with no success in between is the
     * destination's.
     *
     * @param newlyFailedKeys how many keys failed that had not failed just before
     */
    void published(boolean anyAcknowledged, int newlyFailedKeys, String reason) {
        if (anyAcknowledged) {
            failedKeys = 0;
            failsPublishes = false;
            up();
        } else if (newlyFailedKeys > 0) {
            failedKeys += newlyFailedKeys;
            if (failedKeys > 1) {
                broken(reason);
            }
        }
    }

    /** Takes the destination for down until it next acknowledges a message. */
    void broken(String reason) {
        failsPublishes = true;
        down(reason);
    }

    /**
     * Takes in whether some shards cannot open their producers. The others go on, so this causes no back-off.
     *
     * @param reason null if all can
     */
    void partlyRefused(@Nullable String reason) {
        partlyRefused = reason != null;
        if (reason != null) {
            announceDown(reason);
        }
    }

    /** Ends the outage of a destination that is not tried any more, because it is paused or nothing waits for it. */
    void dropped() {
        failsPublishes = false;
        failedKeys = 0;
        partlyRefused = false;
        up();
    }

    private void down(String reason) {
        backOff();
        announceDown(reason);
    }

    private void announceDown(String reason) {
        // A broker that has come at last and refuses it is news.
        if (announced != null && NoBrokerException.isCauseIn(announced) && !NoBrokerException.isCauseIn(reason)) {
            announced = null;
            outages.end(to);
        }
        if (announced == null) {
            announced = reason;
            outages.begin(to, reason);
        }
    }

    private void up() {

        retry.reset();
        if (announced != null && !partlyRefused) {
            announced = null;
            outages.end(to);
        }
    }
}
