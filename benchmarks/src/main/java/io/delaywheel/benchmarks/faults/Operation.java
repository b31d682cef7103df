package io.delaywheel.benchmarks.faults;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * One call that the workload asks of an application.
 *
 * @param number the workload's own number of the message
 * @param dueMillis the due time of a send or reschedule
 * @param named whether the message has a name, by which it is then cancelled or moved
 * @param id the id by which a message with no name is cancelled or moved
 */
record Operation(
        Verb verb,
        int number,
        String topic,
        @Nullable String key,
        long dueMillis,
        boolean named,
        @Nullable String id) {

    enum Verb {
        SEND,
        CANCEL,
        RESCHEDULE
    }

    /** A later call about the message of this send. */
    Operation then(Verb next, long newDueMillis, @Nullable String knownId) {
        return new Operation(next, number, topic, key, newDueMillis, named, named ? null : knownId);
    }

    /** The number, then bytes that follow from it. */
    static byte[] payload(int number) {
        byte[] bytes = new byte[256];
        new SplittableRandom(number).nextBytes(bytes);
        return ByteBuffer.wrap(bytes).putInt(number).array();
    }
}
