package io.delaywheel.pulsar.internal.publish;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.OptionalLong;

/**
 * How many messages a destination may have unacknowledged. It reads no clock.
 *
 * <p>A broker holds a topic to its rate by not reading the whole connection: 2,000 messages for a topic that is limited
 * to 200 a second stop every producer of the client for ten seconds, and five do so for 25 ms. So the window starts
 * small, grows with each round trip that fills it, and shrinks when it causes a pause.
 *
 * <p>A slow round trip does not show whose pause it is. The time between two entries that left together does: a distant
 * broker or another topic's pause delays both alike, and only this topic's limit comes between them.
 */
final class SendWindow {

    static final int FIRST_SIZE = 8;

    private static final int LARGEST_SIZE = 20_000;

    /** A broker lets a second's worth through at once, so the first pause is up to about this many seconds long. */
    private static final double GROWTH = 0.1;

    private static final double SHRINK = 0.75;

    /** A broker may limit bytes too, so a message counts once more for each so many. */
    private static final int BYTES_PER_MESSAGE = 8 * 1024;

    private static final long LEAST_PAUSE_NS = MILLISECONDS.toNanos(10);
    private static final long PAUSE_PER_DOUBLING_NS = MILLISECONDS.toNanos(6);

    /** The time in which a broker's allowance fills up again. */
    private static final long RESTED_NS = SECONDS.toNanos(1);

    private double size = FIRST_SIZE;
    private long usualNs;
    private long shrunkNs;
    private long lastAnswerNs;

    /**
     * The way of some messages that left together, to the broker and back.
     *
     * @param weight what they count for
     * @param firstNs how long the first entry took
     * @param spreadNs how much longer a later entry of the same partition took, if there was one
     */
    record Trip(int messages, int weight, long sentNs, long firstNs, OptionalLong spreadNs) {}

    SendWindow(long nowNs) {
        shrunkNs = nowNs;
        lastAnswerNs = nowNs;
    }

    static int weight(long bytes) {
        return 1 + (int) (bytes / BYTES_PER_MESSAGE);
    }

    int size() {
        return (int) size;
    }

    /** Takes in that sending starts with nothing unacknowledged. */
    void resumed(long nowNs) {
        if (nowNs - lastAnswerNs > RESTED_NS) {
            size = Math.max(size, FIRST_SIZE);
        }
    }

    /** @param full whether messages wait for room */
    void acknowledged(Trip trip, boolean full, long nowNs) {
        lastAnswerNs = nowNs;
        if (trip.sentNs() - shrunkNs < 0) {
            return;
        }
        boolean certain = trip.spreadNs().isPresent() || trip.messages() == 1;
        // A lone batch has only its own time to go by, which holds the pause for the batch before it.
        long pauseNs = certain ? trip.spreadNs().orElse(0) : trip.firstNs() - usualNs;
        // Two entries may wait for two writes to the broker's disk.
        long allowedNs = Math.max(bearablePauseNs(), usualNs);
        if (pauseNs <= allowedNs) {
            if (certain) {
                usualNs += (trip.firstNs() - usualNs) / 4;
            }
            if (full) {
                size = Math.min(LARGEST_SIZE, size + GROWTH * trip.weight());
            }
        } else if (certain || full || trip.weight() > FIRST_SIZE) {
            size = Math.max(1, size * SHRINK * allowedNs / pauseNs);
            shrunkNs = nowNs;
        }
    }

    /** 24 ms for a window of 5, and 76 ms for one of 2,000, whose entries take a healthy broker some time too. */
    private long bearablePauseNs() {
        return LEAST_PAUSE_NS + (long) (PAUSE_PER_DOUBLING_NS * Math.log(size) / Math.log(2));
    }
}
