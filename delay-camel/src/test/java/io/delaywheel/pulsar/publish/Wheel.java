package io.delaywheel.pulsar.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import io.delaywheel.Receipt;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.HashingScheme;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.springframework.jdbc.core.JdbcTemplate;

/** A wheel on H2 that publishes to a real broker, with plain Pulsar clients around it. */
final class Wheel implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(90);

    final PulsarClient client;
    final PulsarAdmin admin;
    final HikariDataSource database = new HikariDataSource();
    final Destination to;
    DestinationSettings settings = DestinationSettings.DEFAULTS;
    ProducerCustomizer customizer = ProducerCustomizer.NONE;
    Clock clock;

    /** Each outage's reason, and "up" at its end. */
    final List<String> outages = new CopyOnWriteArrayList<>();

    /** Stands between the wheel and the real publisher, to lose answers as a crash does. */
    volatile Interception interception = (messages, real) -> real.apply(messages);

    private Engine engine;
    private PulsarPublisher publisher;

    interface Interception {
        CompletableFuture<List<PublishResult>> publish(
                List<Delivery> messages, Function<List<Delivery>, CompletableFuture<List<PublishResult>>> real);
    }

    Wheel(LocalBroker broker, String topic) throws PulsarClientException {
        this.client = PulsarClient.builder()
                .serviceUrl(broker.serviceUrl())
                .maxBackoffInterval(1, TimeUnit.SECONDS)
                .build();
        this.admin = PulsarAdmin.builder().serviceHttpUrl(broker.adminUrl()).build();
        this.to = Destination.of(topic);
        database.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
    }

    void publishWith(boolean exactlyOnce) {
        settings = new DestinationSettings(
                exactlyOnce, CompressionType.NONE, HashingScheme.JavaStringHash, Duration.ofSeconds(30));
        start();
    }

    /** Starts an instance, after stopping the one before. */
    void start() {
        stop();
        PulsarPublisher real = new PulsarPublisher(() -> client, unused -> settings, customizer);
        publisher = real;
        engine = Engine.builder(database)
                .clock(clock)
                .publisher(intercepted(real))
                .listener(new DeliveryListener() {
                    @Override
                    public void destinationDown(Destination to, String reason) {
                        outages.add(reason);
                    }

                    @Override
                    public void destinationUp(Destination to) {
                        outages.add("up");
                    }
                })
                .open();
        engine.start();
    }

    private Publisher intercepted(Publisher real) {
        return new Publisher() {
            @Override
            public boolean isConnected(Destination to) {
                return real.isConnected(to);
            }

            @Override
            public CompletableFuture<Void> connect(Destination to, PayloadSchema schema) {
                return real.connect(to, schema);
            }

            @Override
            public Optional<Deduplication> deduplication(Destination to) {
                return real.deduplication(to);
            }

            @Override
            public CompletableFuture<List<PublishResult>> publish(
                    Destination to, List<Delivery> messages, BooleanSupplier owned) {
                return interception.publish(messages, some -> real.publish(to, some, owned));
            }
        };
    }

    void stop() {
        if (engine != null) {
            engine.stop();
            publisher.close();
        }
    }

    Engine engine() {
        return engine;
    }

    DelayedMessage.Builder message(String text, Duration delay) {
        return DelayedMessage.builder(to, Due.after(delay), Payload.of(text.getBytes(UTF_8)));
    }

    Receipt send(DelayedMessage.Builder message) {
        return engine.scheduler().schedule(message.build());
    }

    /** Schedules the texts of the numbers from zero, all due at once, spread over some keys. */
    void sendNumbers(int from, int until, int keys) {
        engine.scheduler()
                .scheduleAll(IntStream.range(from, until)
                        .mapToObj(i -> message("" + i, Duration.ZERO)
                                .key("k" + i % keys)
                                .build())
                        .toList());
    }

    static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }

    <T> Consumer<T> subscribe(Schema<T> schema, SubscriptionType type) throws PulsarClientException {
        return client.newConsumer(schema)
                .topic(to.topic())
                .subscriptionName(type.name())
                .subscriptionType(type)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .subscribe();
    }

    /** Keeps the topic's messages for {@link #published()}. */
    void retain() throws PulsarClientException {
        subscribe(Schema.BYTES, SubscriptionType.Exclusive).close();
    }

    static <T> Message<T> next(Consumer<T> consumer) throws PulsarClientException {
        return requireNonNull(consumer.receive((int) PATIENCE.toSeconds(), TimeUnit.SECONDS), "No message came");
    }

    void awaitEmpty() {
        await().atMost(PATIENCE)
                .until(() -> new JdbcTemplate(database)
                                .queryForObject("SELECT COUNT(*) FROM delay_message WHERE state < 2", Integer.class)
                        == 0);
    }

    /** All that the topic holds once the wheel has nothing left to send. */
    List<Message<byte[]>> published() throws IOException {
        awaitEmpty();
        List<Message<byte[]>> all = new ArrayList<>();
        for (String partition : client.getPartitionsForTopic(to.topic(), false).join()) {
            try (var reader = client.newReader()
                    .topic(partition)
                    .startMessageId(MessageId.earliest)
                    .create()) {
                while (reader.hasMessageAvailable()) {
                    all.add(requireNonNull(reader.readNext((int) PATIENCE.toSeconds(), TimeUnit.SECONDS)));
                }
            }
        }
        return all;
    }

    List<String> publishedTexts() throws IOException {
        return published().stream()
                .map(message -> new String(message.getData(), UTF_8))
                .toList();
    }

    @Override
    public void close() {
        stop();
        // Waiting would add the two seconds for which its threads linger to every test.
        var unused = client.closeAsync();
        admin.close();
        database.close();
    }
}
