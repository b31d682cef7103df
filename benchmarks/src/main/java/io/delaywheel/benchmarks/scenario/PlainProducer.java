package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Probe;
import io.delaywheel.benchmarks.app.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntToLongFunction;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.TypedMessageBuilder;

/** A producer that knows nothing of the wheel. It runs beside the consumer. */
final class PlainProducer implements AutoCloseable {

    private static final int IN_FLIGHT = 5_000;

    private final Producer<byte[]> producer;

    PlainProducer(Bench bench, String topic, boolean batching) throws PulsarClientException {
        producer = bench.client()
                .newProducer()
                .topic(topic)
                .enableBatching(batching)
                .blockIfQueueFull(true)
                .create();
    }

    /**
     * Sends numbered probes, and returns when the broker has stored them.
     *
     * @param delayMillis each number's delay, or 0 for none
     */
    void send(int first, int count, IntToLongFunction delayMillis) {
        List<CompletableFuture<MessageId>> sent = new ArrayList<>();
        for (int number = first; number < first + count; number++) {
            long delay = delayMillis.applyAsLong(number);
            Probe probe = new Probe(producer.getTopic(), number, System.currentTimeMillis() + delay, Shape.BARE);
            TypedMessageBuilder<byte[]> message = producer.newMessage().value(probe.payload());
            sent.add((delay == 0 ? message : message.deliverAt(probe.dueMillis())).sendAsync());
            if (sent.size() == IN_FLIGHT || number == first + count - 1) {
                sent.forEach(CompletableFuture::join);
                sent.clear();
            }
        }
    }

    @Override
    public void close() throws PulsarClientException {
        producer.close();
    }
}
