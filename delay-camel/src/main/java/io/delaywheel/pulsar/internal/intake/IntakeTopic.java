package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.Destination;
import io.delaywheel.pulsar.intake.IntakeState;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;

/** A kind of topic that intake reads. An instance lasts as long as one consumer, and belongs to its thread. */
public interface IntakeTopic {

    /** Names the subscription, and adds what this kind needs. */
    ConsumerBuilder<byte[]> configure(ConsumerBuilder<byte[]> consumer);

    /** The state once subscribed. */
    IntakeState initialState();

    /** Where the messages of a partition go when they are due. */
    Destination destination(String partition);

    /** Puts a message into the batch, or leaves it unacknowledged in the topic. */
    void sort(Message<byte[]> message, IntakeBatch batch);

    /** Runs between batches. */
    default void upkeep(PulsarClient client) throws InterruptedException {}

    /** Lets go of the messages that it holds, when its consumer ends. */
    default void release() {}
}
