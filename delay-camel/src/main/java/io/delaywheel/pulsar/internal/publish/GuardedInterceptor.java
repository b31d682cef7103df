package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.internal.CallbackQueue;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.interceptor.ProducerInterceptor;

/**
 * Keeps an interceptor off the client's network threads, where one that blocks would stop every producer. They still
 * wait for it while it is not blocked, since the client frees a message right after its acknowledgement.
 */
@SuppressWarnings("rawtypes") // as Pulsar declares them
record GuardedInterceptor(ProducerInterceptor interceptor, CallbackQueue callbacks) implements ProducerInterceptor {

    /** The client also asks this on a network thread, so the interceptor is asked with each call instead. */
    @Override
    public boolean eligible(Message message) {
        return true;
    }

    @Override
    public Message beforeSend(Producer producer, Message message) {
        return interceptor.eligible(message) ? interceptor.beforeSend(producer, message) : message;
    }

    @Override
    public void onSendAcknowledgement(Producer producer, Message message, MessageId id, Throwable error) {
        callbacks.addAndWait(
                () -> {
                    if (interceptor.eligible(message)) {
                        interceptor.onSendAcknowledgement(producer, message, id, error);
                    }
                },
                sizeOf(message));
    }

    @Override
    public void onPartitionsChange(String topic, int partitions) {
        callbacks.addAndWait(() -> interceptor.onPartitionsChange(topic, partitions), 0);
    }

    @Override
    public void close() {
        callbacks.addAndWait(interceptor::close, 0);
    }

    private static long sizeOf(Message<?> message) {
        return message.size()
                + message.getProperties().values().stream()
                        .mapToLong(String::length)
                        .sum();
    }
}
