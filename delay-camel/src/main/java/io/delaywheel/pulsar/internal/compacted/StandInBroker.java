package io.delaywheel.pulsar.internal.compacted;

import java.util.List;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Schema;

/** A client that also has this type is the test kit's. Its topics lie in memory, and hold what the stepped wheel has delivered. */
public interface StandInBroker {

    /** Opens a topic. The kit waits for a reader that {@code follows} it, until that asks to be woken. */
    <T> Feed<T> open(String topic, Schema<T> schema, boolean follows);

    /** One reader's place in a topic. */
    interface Feed<T> {

        /** The messages since the last read, or all if that is asked for or the topic was emptied. */
        Stretch<T> read(boolean fromStart);

        void whenReadable(Runnable signal);

        void close();
    }

    /** Some messages in order, each with a key. */
    record Stretch<T>(boolean fromStart, List<Message<T>> messages) {}
}
