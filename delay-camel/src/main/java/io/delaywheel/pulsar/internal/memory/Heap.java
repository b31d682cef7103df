package io.delaywheel.pulsar.internal.memory;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.ref.WeakReference;
import java.util.List;

/**
 * How full the heap really is. An estimate cannot tell that: it knows neither how large a decoded value is, nor what the
 * application and other readers hold.
 */
public final class Heap {

    public static final long MAX_BYTES = Runtime.getRuntime().maxMemory();

    /** The share of the heap that live objects may take. */
    public static final int FULL_PERCENT = 80;

    /** Above {@link #FULL_PERCENT}, so that a heap just under that is not collected again and again. */
    private static final int TIGHT_PERCENT = 85;

    /** Where long-lived objects are. Of the heap's pools, only those support a threshold. */
    private static final List<MemoryPoolMXBean> TENURED = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();

    private Heap() {}

    /** Whether the heap is nearly used up, though perhaps by garbage. It costs microseconds. */
    public static boolean isTight() {
        return usedBytes() > MAX_BYTES / 100 * TIGHT_PERCENT
                && (TENURED.isEmpty() || TENURED.stream().anyMatch(pool -> isFull(pool.getUsage())));
    }

    /** Whether live objects fill the heap. Only if it {@link #isTight()} does this ask for a collection to find out. */
    public static boolean isFull() {
        if (!isTight()) {
            return false;
        }
        WeakReference<Object> garbage = new WeakReference<>(new Object());
        System.gc();
        if (garbage.refersTo(null)) {
            return usedBytes() > MAX_BYTES / 100 * FULL_PERCENT;
        }
        // The JVM ignores such requests, so its own last collection has to tell.
        return TENURED.stream().map(MemoryPoolMXBean::getCollectionUsage).anyMatch(use -> use != null && isFull(use));
    }

    private static boolean isFull(MemoryUsage usage) {
        return usage.getUsed() > (usage.getMax() < 0 ? MAX_BYTES : usage.getMax()) / 100 * FULL_PERCENT;
    }

    private static long usedBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
