package io.delaywheel.benchmarks.app;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.jspecify.annotations.Nullable;

/** A plain Pulsar producer with its default batching, which mixes keys, with or without {@code deliverAt}. */
final class PulsarSubject implements Subject {

    private static final Schema<Probe.OrderTimeout> JSON = Schema.JSON(Probe.OrderTimeout.class);

    private final PulsarClient client;
    private final boolean delays;
    private final Map<String, Producer<byte[]>> plain = new ConcurrentHashMap<>();
    private final Map<String, Producer<byte[]>> typed = new ConcurrentHashMap<>();

    PulsarSubject(String broker, boolean delays) throws PulsarClientException {
        this.client = PulsarClient.builder().serviceUrl(broker).build();
        this.delays = delays;
    }

    static byte[] payload(Probe probe) {
        return probe.shape().isNamed() ? JSON.encode(probe.order()) : probe.payload();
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
        TypedMessageBuilder<byte[]> message = probe.shape().isNamed()
                ? named(probe.topic(), probe.key(), probe.tag(), payload(probe))
                : message(probe.topic(), probe.key(), payload(probe));
        return delays ? message.deliverAt(probe.dueMillis()) : message;
    }

    TypedMessageBuilder<byte[]> message(String topic, @Nullable String key, byte[] payload) {
        return message(plain.computeIfAbsent(topic, name -> open(name, Schema.BYTES)), key, payload);
    }

    /** JSON goes under its schema, and the tag as a property. */
    TypedMessageBuilder<byte[]> named(String topic, @Nullable String key, String tag, byte[] json) {
        return message(typed.computeIfAbsent(topic, name -> open(name, new WrittenJson())), key, json)
                .property("tag", tag);
    }

    private static TypedMessageBuilder<byte[]> message(
            Producer<byte[]> producer, @Nullable String key, byte[] payload) {
        TypedMessageBuilder<byte[]> message = producer.newMessage().value(payload);
        return key == null ? message : message.key(key);
    }

    private Producer<byte[]> open(String topic, Schema<byte[]> schema) {
        return client.newProducer(schema)
                .topic(topic)
                .blockIfQueueFull(true)
                .createAsync()
                .join();
    }

    @Override
    public void close() {
        try {
            client.close();
        } catch (PulsarClientException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Pulsar's own schema for written bytes would parse each message again, which Delaywheel does not do either. */
    private static final class WrittenJson implements Schema<byte[]> {

        @Override
        public byte[] encode(byte[] json) {
            return json;
        }

        @Override
        public SchemaInfo getSchemaInfo() {
            return JSON.getSchemaInfo();
        }

        @Override
        public Schema<byte[]> clone() {
            return this;
        }
    }
}
