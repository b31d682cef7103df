package io.delaywheel.internal.delivery;

import io.delaywheel.internal.ledger.Budget;
import io.delaywheel.internal.ledger.ClaimRequest;
import org.jspecify.annotations.Nullable;

/**
 * The limit on what is under way, over all destinations. Three quarters are shared, and go to destinations in turn. The
 * rest is a reserve for small claims, so that live traffic gets past backlogs and destinations that hang.
 */
final class Memory {

    /** A claim for less than this is not worth its transaction, where waiting would bring more. */
    private static final long WORTHWHILE_BYTES = 256 * 1024;

    /** Each claim takes a part of what is left of the reserve, which so lasts for many destinations that hang. */
    private static final int RESERVE_PARTS = 16;

    /** What a turn with no backlog asks of the memory of several wheels. */
    private static final long FRESH_BYTES = 1024 * 1024;

    private static final ClaimRequest.Room NO_ROOM = new ClaimRequest.Room(0, 0);

    final Pool shared;
    final Pool reserve;
    private final long limit;
    private final @Nullable SharedMemory among;
    private volatile boolean left;

    /** A part of the memory. */
    final class Pool {

        private final long size;
        private long used;

        /** What is left to other wheels. */
        private long withheld;

        private Pool(long size) {
            this.size = size;
        }

        long free() {
            return Math.max(0, size - used - withheld);
        }

        /** What one claim may take. It leaves half of the reserve to the next. */
        Budget budget() {
            return new Budget(equals(shared) ? free() : free() / 2, shared.size);
        }

        /** Takes the memory of a batch, and returns how much that is. One that exceeds the pool has all of it. */
        long take(long bytes) {
            long taken = Math.min(bytes, size);
            used += taken;
            return taken;
        }

        void give(long bytes) {
            used -= bytes;
            report();
        }

        /** What a destination may claim from it, were nobody else to. */
        ClaimRequest.Room roomFor(DestinationState destination) {
            return equals(shared) ? sharedRoom(destination) : reserveRoom(destination);
        }
    }

    /** @param among the memory of all wheels, if there are several */
    Memory(long limit, @Nullable SharedMemory among) {
        this.among = among;
        this.limit = limit;
        this.reserve = new Pool(limit / 4);
        this.shared = new Pool(limit - limit / 4);
    }

    /** Among several wheels, gets leave for the claims of one turn. It lasts until {@link #report}. */
    void beginTurn(boolean backlog, long largestBytes) {
        if (among != null) {
            long neededBytes = Math.min(shared.size, Math.max(largestBytes, worthwhileBytes()));
            shared.withheld = shared.size
                    - shared.used
                    - among.shared.grant(
                            this, shared.size, shared.used, backlog ? shared.size : FRESH_BYTES, neededBytes);
            long ownBytes = ownReserveBytes(among);
            long borrowedBytes = Math.max(0, reserve.used - ownBytes);
            reserve.withheld = reserve.size
                    - ownBytes
                    - borrowedBytes
                    - among.reserve.grant(this, reserve.size / 2, borrowedBytes, reserve.size, 0);
        }
    }

    void report() {
        if (among != null) {
            among.shared.holds(this, left ? 0 : shared.used);
            among.reserve.holds(this, left ? 0 : Math.max(0, reserve.used - ownReserveBytes(among)));
        }
    }

    private long ownReserveBytes(SharedMemory all) {
        return reserve.size / 2 / all.wheels();
    }

    /** Frees the part of a loop that will not turn again. Any thread may call it. */
    void leave() {
        left = true;
        report();
    }

    boolean isSharedShort() {
        return shared.free() < worthwhileBytes();
    }

    /** Half of the limit at most, and a probe of a failing destination goes alone. */
    private ClaimRequest.Room sharedRoom(DestinationState destination) {
        long own = destination.load().bytes();
        long bytes = limit / 2 - own;
        if (own == 0) {
            return new ClaimRequest.Room(bytes, shared.size);
        }
        return bytes < worthwhileBytes() || destination.availability().failsPublishes()
                ? NO_ROOM
                : new ClaimRequest.Room(bytes, bytes);
    }

    private ClaimRequest.Room reserveRoom(DestinationState destination) {
        long own = destination.load().bytes();
        long bytes = reserve.free() / RESERVE_PARTS - own;
        return destination.availability().failsPublishes()
                ? NO_ROOM
                : new ClaimRequest.Room(bytes, own == 0 ? reserve.free() / 2 : bytes);
    }

    private long worthwhileBytes() {
        return Math.max(1, Math.min(WORTHWHILE_BYTES, limit / 4));
    }
}
