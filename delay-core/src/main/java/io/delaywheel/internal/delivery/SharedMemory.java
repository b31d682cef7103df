package io.delaywheel.internal.delivery;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;

/**
 * One limit on what is under way, for the loops of several wheels. Each has an even part of half the {@link Memory#reserve} for
 * itself. Of the other half, and of the shared memory, it is granted for one turn up to half of what the others leave. So a
 * wheel whose database has stopped answering keeps what it holds, and the others go on.
 */
public final class SharedMemory {
    /** A claim that hangs has read nothing, so its grant stops counting. */
    private static final long GRANT_NS = 500_000_000;

    final Stakes shared = new Stakes();
    final Stakes reserve = new Stakes();
    private final IntSupplier wheels;

    private record Stake(long usedBytes, long grantedBytes, long grantedAtNs) {
        long bytes(long nowNs) {
            return usedBytes + (nowNs - grantedAtNs < GRANT_NS ? grantedBytes : 0);
        }
    }

    public SharedMemory(IntSupplier wheels) {
        this.wheels = wheels;
    }

    int wheels() {
        return Math.max(1, wheels.getAsInt());
    }

    /** What each loop has of one part of the memory. */
    static final class Stakes {
        private final Map<Memory, Stake> stakes = new HashMap<>();

        /**
         * Returns how much more a loop may take.
         *
         * @param neededBytes the least that is of use. A loop with nothing under way gets that, unless another is over the limit.
         */
        synchronized long grant(Memory loop, long sizeBytes, long usedBytes, long wantedBytes, long neededBytes) {
            long nowNs = System.nanoTime();
            stakes.remove(loop);
            long leftBytes = sizeBytes
                    - stakes.values().stream()
                            .mapToLong(stake -> stake.bytes(nowNs))
                            .sum();
            long bytes = Math.max(0, Math.min(wantedBytes, leftBytes / 2 - usedBytes));
            if (bytes < neededBytes && usedBytes == 0 && leftBytes >= 0) {
                bytes = neededBytes;
            }
            stakes.put(loop, new Stake(usedBytes, bytes, nowNs));
            return bytes;
        }

        /** Ends a loop's grant, and notes what it holds. */
        synchronized void holds(Memory loop, long usedBytes) {
            if (usedBytes == 0) {
                stakes.remove(loop);
            } else {
                stakes.put(loop, new Stake(usedBytes, 0, 0));
            }
        }
    }
}
