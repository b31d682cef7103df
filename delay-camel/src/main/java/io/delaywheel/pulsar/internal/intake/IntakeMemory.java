package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.pulsar.internal.memory.MemoryPool;

/**
 * The memory that the topics of an intake share.
 *
 * @param received for messages from their arrival to the end of their batch. It is half of the limit: the other half is
 *     left for the copies that are made on the way to the database.
 * @param chunks for chunks that wait for the rest of their message
 */
public record IntakeMemory(MemoryPool received, MemoryPool chunks) {

    private static final IntakeMemory OF_THE_JVM = new IntakeMemory(MemoryPool.ofHeap(16), MemoryPool.ofHeap(4));

    /** The memory under a limit. Zero stands for a part of the heap, which all such intakes of this JVM share. */
    public static IntakeMemory of(long limitBytes) {
        return limitBytes == 0
                ? OF_THE_JVM
                : new IntakeMemory(new MemoryPool(limitBytes / 2), new MemoryPool(limitBytes));
    }
}
