package io.delaywheel.internal.runtime;

import io.delaywheel.internal.delivery.SharedMemory;
import java.util.function.IntSupplier;

/** What the wheels of one engine have in common, beside the publisher and the listeners. */
public record Sharing(SharedThreads threads, SharedMemory memory) {
    public Sharing(IntSupplier wheels) {
        this(new SharedThreads(), new SharedMemory(wheels));
    }
}
