package io.delaywheel.internal.ledger;

import io.delaywheel.internal.wheel.Pointer;

/**
 * The memory that one claim may take over all its destinations.
 *
 * @param mostPerMessage a larger message counts as this much, so that none is too large to leave
 */
public record Budget(long bytes, long mostPerMessage) {

    /** A claim takes no more once it has this much, since everybody waits while it reads. */
    private static final long ENOUGH_BYTES = 4 * 1024 * 1024;

    /** What is left of a budget while a claim picks. */
    static final class Left {

        private final long mostPerMessage;
        private long bytes;
        private long taken;

        Left(Budget budget) {
            this.mostPerMessage = budget.mostPerMessage();
            this.bytes = budget.bytes();
        }

        Share shareOf(ClaimRequest.Room room) {
            return new Share(this, room);
        }
    }

    /** What one destination has taken of it. */
    static final class Share {

        private final Left left;
        private final ClaimRequest.Room room;
        private long used;
        private long refusedBytes;

        private Share(Left left, ClaimRequest.Room room) {
            this.left = left;
            this.room = room;
        }

        boolean take(Pointer pointer) {
            long cost = Math.min(Claimed.cost(pointer), left.mostPerMessage);
            if (left.taken >= ENOUGH_BYTES
                    || cost > Math.min(left.bytes, used == 0 ? room.firstBytes() : room.bytes() - used)) {
                refusedBytes = used == 0 && refusedBytes == 0 ? cost : refusedBytes;
                return false;
            }
            used += cost;
            left.bytes -= cost;
            left.taken += cost;
            return true;
        }

        /** The size of its most overdue message if that did not fit, and otherwise zero. */
        long refusedBytes() {
            return refusedBytes;
        }
    }
}
