package io.delaywheel.pulsar.internal.intake;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.EngineSettings;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeListener;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.pulsar.intake.IntakeStatus;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.pulsar.publish.ProducerCustomizer;
import io.delaywheel.pulsar.publish.PulsarPublisher;
import io.delaywheel.spi.Adopter;
import io.delaywheel.test.broker.EntryFilters;
import io.delaywheel.test.broker.LocalBroker;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.common.policies.data.SubscriptionStats;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.util.ReflectionUtils;

/** A wheel, clients and a namespace of its own on a real broker, for one test. */
final class Rig implements AutoCloseable {

    private static final Map<LocalBroker, PulsarAdmin> ADMINS = new HashMap<>();
    private static LocalBroker filtered;

    final LocalBroker broker;
    final PulsarClient client;
    final PulsarAdmin admin;
    final String namespace = "public/" + UUID.randomUUID();
    final String topic = "persistent://" + namespace + "/orders";
    final String database = "mem:" + UUID.randomUUID();
    final Engine engine;
    final AtomicInteger stored = new AtomicInteger();
    final AtomicInteger repeated = new AtomicInteger();
    final AtomicInteger forwarded = new AtomicInteger();

    private final HikariDataSource pool = new HikariDataSource();
    private final PulsarPublisher publisher;
    private final List<Intake> intakes = new ArrayList<>();
    private Producer<String> producer;

    Rig(LocalBroker broker) {
        this(broker, EngineSettings.DEFAULTS);
    }

    Rig(LocalBroker broker, EngineSettings settings) {
        this.broker = broker;
        try {
            client = PulsarClient.builder()
                    .serviceUrl(broker.serviceUrl())
                    .maxBackoffInterval(1, SECONDS)
                    .build();
            if (!ADMINS.containsKey(broker)) {
                ADMINS.put(
                        broker,
                        PulsarAdmin.builder().serviceHttpUrl(broker.adminUrl()).build());
            }
            admin = ADMINS.get(broker);
            admin.namespaces().createNamespace(namespace);
        } catch (PulsarClientException | PulsarAdminException e) {
            throw new IllegalStateException(e);
        }
        pool.setJdbcUrl("jdbc:h2:" + database);
        publisher = new PulsarPublisher(() -> client, to -> DestinationSettings.DEFAULTS, ProducerCustomizer.NONE);
        engine = Engine.builder(pool).settings(settings).publisher(publisher).open();
        engine.start();
    }

    /** Settings that only shorten the broker's own waits. */
    static LocalBroker.Builder quick(LocalBroker.Builder broker) {
        return broker.setting("activeConsumerFailoverDelayTimeMillis", 0)
                .setting("managedLedgerCursorPositionFlushSeconds", 1)
                .setting("topicLevelPoliciesEnabled", false);
    }

    static synchronized LocalBroker filteredBroker() {
        if (filtered == null) {
            filtered = quick(EntryFilters.brokerWith("delaywheel")).start();
        }
        return filtered;
    }

    static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25));
    }

    /** An adopter whose calls of one method go through {@code around}. */
    Adopter intercepting(String method, BiFunction<Object[], IntSupplier, Integer> around) {
        return intercepting(engine.adopter(), method, around);
    }

    static Adopter intercepting(Adopter real, String method, BiFunction<Object[], IntSupplier, Integer> around) {
        return (Adopter) Proxy.newProxyInstance(
                Rig.class.getClassLoader(), new Class<?>[] {Adopter.class}, (proxy, called, args) -> {
                    IntSupplier call = () -> (Integer) ReflectionUtils.invokeMethod(called, real, args);
                    return called.getName().equals(method) ? around.apply(args, call) : call.getAsInt();
                });
    }

    Intake start(Adopter adopter, UnaryOperator<Intake.Builder> settings) {
        Intake intake = settings.apply(Intake.builder(() -> client, adopter))
                .listener(new IntakeListener() {
                    @Override
                    public void stored(String source, int added, int again) {
                        stored.addAndGet(added);
                        repeated.addAndGet(again);
                    }

                    @Override
                    public void forwarded(String source) {
                        forwarded.incrementAndGet();
                    }
                })
                .build();
        intakes.add(intake);
        intake.start();
        eventually().until(() -> intake.statuses().get(0).state() != IntakeState.CONNECTING);
        return intake;
    }

    Intake start(UnaryOperator<Intake.Builder> settings) {
        return start(engine.adopter(), settings);
    }

    Intake start() {
        return start(intake -> intake.topic(Destination.of(topic)));
    }

    static IntakeStatus awaitState(Intake intake, IntakeState state) {
        return eventually()
                .until(intake::statuses, all -> all.stream().allMatch(status -> status.state() == state))
                .get(0);
    }

    Consumer<String> subscribe(String name, SubscriptionType type) throws PulsarClientException {
        return client.newConsumer(Schema.STRING)
                .topic(topic)
                .subscriptionName(name)
                .subscriptionType(type)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                // An acknowledgement that was still on its way at an unload would bring its message back.
                .acknowledgmentGroupTime(0, SECONDS)
                .isAckReceiptEnabled(true)
                .subscribe();
    }

    /** An Exclusive consumer, which Pulsar hands a delayed message at once unless it is hidden. */
    Consumer<String> watch(String name) throws PulsarClientException {
        return subscribe(name, SubscriptionType.Exclusive);
    }

    Producer<String> producer() throws PulsarClientException {
        if (producer == null) {
            producer = client.newProducer(Schema.STRING)
                    .topic(topic)
                    .blockIfQueueFull(true)
                    .create();
        }
        return producer;
    }

    MessageId send(String value, Duration delay) throws PulsarClientException {
        return producer()
                .newMessage()
                .value(value)
                .deliverAfter(delay.toMillis(), TimeUnit.MILLISECONDS)
                .send();
    }

    MessageId sendForLater(String value) throws PulsarClientException {
        return send(value, Duration.ofHours(1));
    }

    /** Receives and acknowledges everything that a consumer of a topic without partitions is shown up to now. */
    List<String> shown(Consumer<String> consumer) throws PulsarClientException {
        String end = "end " + UUID.randomUUID();
        producer().send(end);
        List<String> values = new ArrayList<>();
        while (true) {
            Message<String> message = next(consumer);
            consumer.acknowledge(message);
            if (message.getValue().equals(end)) {
                return values;
            }
            if (!message.getValue().startsWith("end ")) {
                values.add(message.getValue());
            }
        }
    }

    static <T> Message<T> next(Consumer<T> consumer) throws PulsarClientException {
        Message<T> message = consumer.receive(60, SECONDS);
        assertThat(message).as("a message for " + consumer.getSubscription()).isNotNull();
        return message;
    }

    SubscriptionStats stats(String subscription) throws PulsarAdminException {
        return admin.topics().getStats(topic, true).getSubscriptions().get(subscription);
    }

    /** Waits until intake has dealt with every entry. */
    void awaitIntake() {
        eventually()
                .ignoreExceptions()
                .until(() -> stats(FilteredTopic.SUBSCRIPTION).getMsgBacklog() == 0);
    }

    boolean isStored(MessageId id) {
        return engine.scheduler().find(idOf(id)).isPresent();
    }

    void makeDue(MessageId id) {
        eventually().until(() -> isStored(id));
        engine.scheduler().reschedule(idOf(id), Due.after(Duration.ZERO), null);
    }

    static DelayId idOf(MessageId id) {
        return DelayId.of(id.toString());
    }

    @Override
    public void close() {
        intakes.forEach(Intake::close);
        engine.close();
        publisher.close();
        // Its threads take two seconds to end.
        var unused = client.closeAsync();
        pool.close();
    }
}
