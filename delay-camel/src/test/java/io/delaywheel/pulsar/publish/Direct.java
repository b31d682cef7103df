package io.delaywheel.pulsar.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Metadata;
import io.delaywheel.Payload;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.interceptor.ProducerInterceptor;

/** A publisher with no wheel in front of it, on a namespace and a client of its own. */
final class Direct implements AutoCloseable {

    private static final String STREAM = "stream";

    final String namespace = "public/direct-" + UUID.randomUUID();
    final Destination to = topic("t");
    final PulsarClient client;
    final PulsarAdmin admin;
    final PulsarPublisher publisher;
    volatile ProducerCustomizer customizer = ProducerCustomizer.NONE;

    private final DestinationSettings settings;
    private long sequence;

    Direct(DestinationSettings settings) throws Exception {
        this(settings, Duration.ofMinutes(10));
    }

    Direct(DestinationSettings settings, Duration idle) throws Exception {
        this.settings = settings;
        LocalBroker broker = LocalBroker.shared();
        client = PulsarClient.builder().serviceUrl(broker.serviceUrl()).build();
        admin = PulsarAdmin.builder().serviceHttpUrl(broker.adminUrl()).build();
        admin.namespaces().createNamespace(namespace);
        admin.namespaces().setDeduplicationStatus(namespace, settings.exactlyOnce());
        publisher = new PulsarPublisher(
                () -> client, unused -> settings, (topic, builder) -> customizer.customize(topic, builder), idle);
    }

    Destination topic(String name) {
        return Destination.of(namespace + "/" + name);
    }

    /** Keeps the topic's messages for {@link #stored()}. */
    void retain() throws Exception {
        admin.topics().createSubscription(to.topic(), "kept", MessageId.earliest);
    }

    /** Does what the delivery loop does before a publish. */
    void connect(Destination topic) {
        assertThat(publisher.connect(topic, null)).succeedsWithin(Wheel.PATIENCE);
        publisher
                .deduplication(topic)
                .ifPresent(once -> assertThat(once.open(STREAM, 1, () -> true)).succeedsWithin(Wheel.PATIENCE));
    }

    Delivery message(Destination topic, String key, Payload payload) {
        return message(topic, key, null, payload);
    }

    Delivery message(Destination topic, String key, byte[] orderingKey, Payload payload) {
        sequence++;
        return new Delivery(
                DelayId.of("" + sequence),
                topic,
                Instant.EPOCH,
                null,
                null,
                payload,
                new Metadata(key, false, orderingKey, null, Map.of()),
                false,
                settings.exactlyOnce() ? new Delivery.Stamp(STREAM, -1, sequence, false) : null);
    }

    /** Messages that hold the texts of the numbers from zero. */
    List<Delivery> numbers(int count, IntFunction<String> key) {
        return IntStream.range(0, count)
                .mapToObj(i -> message(to, key.apply(i), Payload.of(("" + i).getBytes(UTF_8))))
                .toList();
    }

    CompletableFuture<List<PublishResult>> start(List<Delivery> messages) {
        return publisher.publish(messages.get(0).to(), messages, () -> true);
    }

    List<PublishResult> publish(List<Delivery> messages) {
        CompletableFuture<List<PublishResult>> results = start(messages);
        assertThat(results).succeedsWithin(Wheel.PATIENCE);
        return results.join();
    }

    /** Calls an observer with true before each send, and with false at each answer. */
    @SuppressWarnings("rawtypes")
    void observe(BiConsumer<Message<?>, Boolean> observer) {
        customizer = (topic, builder) -> builder.intercept(new ProducerInterceptor() {
            @Override
            public boolean eligible(Message message) {
                return true;
            }

            @Override
            public Message beforeSend(Producer producer, Message message) {
                observer.accept(message, true);
                return message;
            }

            @Override
            public void onSendAcknowledgement(Producer producer, Message message, MessageId id, Throwable error) {
                observer.accept(message, false);
            }

            @Override
            public void close() {}
        });
    }

    List<Message<byte[]>> stored() throws Exception {
        List<Message<byte[]>> all = new ArrayList<>();
        try (var reader = client.newReader()
                .topic(to.topic())
                .startMessageId(MessageId.earliest)
                .create()) {
            while (reader.hasMessageAvailable()) {
                all.add(reader.readNext());
            }
        }
        return all;
    }

    static String text(Message<byte[]> message) {
        return new String(message.getData(), UTF_8);
    }

    @Override
    public void close() {
        publisher.close();
        var unused = client.closeAsync();
        admin.close();
    }
}
