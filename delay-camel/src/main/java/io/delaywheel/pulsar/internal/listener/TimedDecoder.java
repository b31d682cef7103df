package io.delaywheel.pulsar.internal.listener;

import io.delaywheel.pulsar.internal.compacted.KeyState;
import io.delaywheel.pulsar.internal.compacted.ValueDecoder;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.function.BooleanSupplier;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SchemaSerializationException;

/**
 * Decodes for a listener, within the limit of its {@link HandlerThread}. A value that runs into the limit is undecodable.
 * The reader's lock is free meanwhile, so that a schema that blocks holds up neither a stop nor the next thread.
 */
public final class TimedDecoder<T> implements ValueDecoder<T> {

    private final String topic;
    private final HandlerThread calls;
    private final Lock turn;
    private final BooleanSupplier closed;
    private final Runnable readAgain;

    /** The messages whose decode was left behind with its thread. They are not tried again. */
    private final Set<MessageId> stuck = ConcurrentHashMap.newKeySet();

    /**
     * @param turn the reader's lock, which the caller of {@link #decode} holds once
     * @param readAgain makes the reader fetch the message that a former thread took with it
     */
    public TimedDecoder(String topic, HandlerThread calls, Lock turn, BooleanSupplier closed, Runnable readAgain) {
        this.topic = topic;
        this.calls = calls;
        this.turn = turn;
        this.closed = closed;
        this.readAgain = readAgain;
    }

    @Override
    public KeyState<T> decode(String key, Message<T> message) throws PulsarClientException {
        if (!stuck.isEmpty() && stuck.contains(message.getMessageId())) {
            return overdue(key, message);
        }
        KeyState<T> update;
        turn.unlock();
        try {
            update = timed(key, message);
        } catch (Throwable e) {
            takeTurnBack();
            throw e;
        }
        takeTurnBack();
        return update;
    }

    private KeyState<T> timed(String key, Message<T> message) throws PulsarClientException {
        calls.begin("schema", Set.of(), leftBehind -> {
            stuck.add(message.getMessageId());
            readAgain.run();
        });
        try {
            return KeyState.decode(topic, key, message);
        } catch (PulsarClientException e) {
            if (calls.isOverdue()) {
                return overdue(key, message);
            }
            throw e;
        } finally {
            calls.end();
        }
    }

    @SuppressWarnings("LockNotBeforeTry") // the reader unlocks it
    private void takeTurnBack() {
        turn.lock();
        if (closed.getAsBoolean() || !calls.isCurrent()) {
            throw new AbandonedException();
        }
    }

    private KeyState<T> overdue(String key, Message<T> message) {
        return KeyState.undecodable(
                topic, key, message, new SchemaSerializationException("The schema's decode did not return in time."));
    }
}
