package io.delaywheel.internal.delivery;

import io.delaywheel.internal.ledger.Claimed;

/**
 * What one destination has under way, and how much it may have: what the broker takes from it in about a second. The
 * rest of a slow destination's backlog stays in the tables, where it costs no memory and can be cancelled.
 */
final class Load {

    private static final int FIRST_ALLOWANCE = 512;
    private static final int LEAST_ALLOWANCE = 64;
    private static final long AIM_MS = 1_000;

    private int allowance = FIRST_ALLOWANCE;
    private int messages;
    private long bytes;

    int messages() {
        return messages;
    }

    long bytes() {
        return bytes;
    }

    /** How many more messages it may claim. It waits for more room than a few. */
    int free() {
        int free = allowance - messages;
        return free < allowance / 4 ? 0 : free;
    }

    void add(Claimed message) {
        messages++;
        bytes += message.bytes();
    }

    void remove(Claimed message) {
        messages--;
        bytes -= message.bytes();
    }

    /** Takes in how long some messages took, counting those that were ahead of them. A few say only that more would do. */
    void measured(int count, long tookMs) {
        int inAim = (int) Math.min(Integer.MAX_VALUE, count * AIM_MS / Math.max(1, tookMs));
        allowance = Math.max(tookMs > AIM_MS ? LEAST_ALLOWANCE : allowance, inAim);
    }
}
