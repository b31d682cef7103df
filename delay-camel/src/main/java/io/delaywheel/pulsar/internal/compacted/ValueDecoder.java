package io.delaywheel.pulsar.internal.compacted;

import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;

/** Turns a message into the state of its key, which runs the user's schema. */
public interface ValueDecoder<T> {

    KeyState<T> decode(String key, Message<T> message) throws PulsarClientException;

    /** The reader was closed or taken over during a decode. The thread that gets this must leave its state alone. */
    final class AbandonedException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}
