package io.delaywheel.benchmarks.app;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.jspecify.annotations.Nullable;

/** A plain Pulsar producer with its default batching, with or without {@code deliverAt}. */
final class PulsarSubject implements Subject {

    private final PulsarClient client;
    private final boolean delays;
    private final Map<String, Producer<byte[]>> producers = new ConcurrentHashMap<>();

    PulsarSubject(String broker, boolean delays) throws PulsarClientException {
        this.client = PulsarClient.builder().serviceUrl(broker).build();
        this.delays = delays;
    }

    @Override
    public void schedule(Probe probe) {
        message(probe).sendAsync().join();
    }

    @Override
    public void scheduleAll(List<Probe> probes) {
        CompletableFuture.allOf(
                        probes.stream().map(probe -> message(probe).sendAsync()).toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private TypedMessageBuilder<byte[]> message(Probe probe) {
        TypedMessageBuilder<byte[]> message = message(probe.topic(), probe.key(), probe.payload());
        return delays ? message.deliverAt(probe.dueMillis()) : message;
    }

    TypedMessageBuilder<byte[]> message(String topic, @Nullable String key, byte[] payload) {
        TypedMessageBuilder<byte[]> message = producers
                .computeIfAbsent(
                        topic,
                        name -> client.newProducer()
                                .topic(name)
                                .blockIfQueueFull(true)
                                .createAsync()
                                .join())
                .newMessage()
                .value(payload);
        return key == null ? message : message.key(key);
    }

    @Override
    public void close() {
        try {
            client.close();
        } catch (PulsarClientException e) {
            throw new UncheckedIOException(e);
        }
    }
}
