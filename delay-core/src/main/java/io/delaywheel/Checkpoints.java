package io.delaywheel;

import io.delaywheel.spi.Checkpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoints of listeners on compacted topics, in the application's database. Each call commits by itself.
 *
 * @see Checkpoint
 */
public interface Checkpoints {

    /**
     * A checkpoint to listen with. It is made when a listener first runs it.
     *
     * @throws IllegalArgumentException if the name is blank or too long
     * @throws SchemaVersionException if the tables for checkpoints are missing
     * @throws IllegalStateException if no transaction manager works on the wheel's database
     */
    Checkpoint named(String name);

    /** Every checkpoint, by name. */
    List<Status> list();

    /**
     * Has the handler given every live key again, and a delete for each key that it holds and the topic does not. A
     * running listener starts over within a lease, and the checkpoint may then be used for another topic.
     *
     * @return whether there is such a checkpoint
     */
    boolean reset(String name);

    /**
     * Forgets a checkpoint with all its keys, once its listener is gone.
     *
     * @return whether there was such a checkpoint
     * @throws IllegalStateException if an instance runs it
     */
    boolean delete(String name);

    /**
     * One checkpoint.
     *
     * @param topic null after a reset, until a listener runs it
     * @param owner the process id and host of the instance that runs it; null if none does
     */
    record Status(
            String name, @Nullable String topic, @Nullable String owner) {}
}
