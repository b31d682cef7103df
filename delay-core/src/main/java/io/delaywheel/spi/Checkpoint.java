package io.delaywheel.spi;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ObjLongConsumer;

/**
 * What a listener's handler has been given: for each key that it holds, the <i>mark</i> of the last message. One position
 * for the topic would not do, since a compaction removes deletes, and a failed key is tried again after later ones.
 */
public interface Checkpoint {

    /** The mark that equals no message's. */
    long NO_MARK = 0;

    /** The name that it was asked for by. */
    String name();

    /** How long to wait before asking again for one that another instance runs. */
    Duration retryInterval();

    /**
     * Takes it, unless another listener runs it.
     *
     * @throws IllegalStateException if it belongs to another topic
     */
    Optional<Hold> acquire(String topic);

    /** The right to run a checkpoint. It renews itself until it is closed or lost. */
    interface Hold extends AutoCloseable {

        /** Whether it is known to have ended. A commit checks for itself. */
        boolean isLost();

        /** Reads all keys with their marks, a page at a time. */
        void forEachKey(ObjLongConsumer<String> action);

        /**
         * Runs a handler's work and stores marks, in one transaction. If this throws, nothing was committed or the hold is lost.
         *
         * @param marks by key; empty for a key that is deleted
         */
        void commit(Map<String, OptionalLong> marks, Runnable work);

        /** Lets another instance take over at once. */
        @Override
        void close();
    }
}
