package io.delaywheel.benchmarks.faults;

import static java.util.Objects.requireNonNull;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.benchmarks.rig.BrokerAdmin;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.intake.Intake;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;

/** An unchanged producer that sends with {@code deliverAt}, to a topic with the broker's filter and to an inbox, and their consumer. */
final class IntakeWorkload implements AutoCloseable {
    private static final String FILTERED = "public/default/filtered";
    private static final String INBOX = "public/default/inbox";
    private static final String TARGET = "public/default/inbox-target";
    private static final long STUCK_MILLIS = 90_000;

    private final PulsarClient client;
    private final Map<Integer, Long> acknowledged = new ConcurrentHashMap<>();
    private final Map<Integer, Long> firstArrivals = new ConcurrentHashMap<>();
    private final Set<Integer> throughTheWheel = ConcurrentHashMap.newKeySet();
    private final Map<String, Producer<byte[]>> producers = new HashMap<>();
    private final Thread sender;
    private volatile boolean stopping;

    IntakeWorkload(String serviceUrl) throws PulsarClientException {
        client = PulsarClient.builder()
                .serviceUrl(serviceUrl)
                .maxBackoffInterval(1, TimeUnit.SECONDS)
                .build();
        client.newConsumer()
                .topic(FILTERED, TARGET)
                .subscriptionName("checker")
                .subscriptionType(SubscriptionType.Shared)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .messageListener((consumer, message) -> {
                    int number = ByteBuffer.wrap(message.getData()).getInt();
                    firstArrivals.putIfAbsent(number, System.currentTimeMillis());
                    if (message.hasProperty(DelayId.PROPERTY)) {
                        throughTheWheel.add(number);
                    }
                    var unused = consumer.acknowledgeAsync(message);
                })
                .subscribe();
        for (String topic : List.of(FILTERED, INBOX)) {
            producers.put(
                    topic,
                    client.newProducer()
                            .topic(topic)
                            .sendTimeout(0, TimeUnit.SECONDS)
                            .create());
        }
        sender = Processes.daemon("deliver-at", this::send);
    }

    static void createTopics(BrokerAdmin admin) throws IOException {
        admin.createPartitioned(FILTERED, 2);
        admin.createPartitioned(INBOX, 2);
    }

    /** The application's side. Messages that are sent before it has first subscribed stay with Pulsar. */
    static Intake intake(PulsarClient client, Engine engine) {
        Intake intake = Intake.builder(() -> client, engine.adopter())
                .threshold(Duration.ZERO)
                .topic(Destination.of(FILTERED))
                .inbox(Destination.of(INBOX), Destination.of(TARGET))
                .build();
        intake.start();
        return intake;
    }

    private void send() {
        // Intake subscribes in the background.
        Processes.sleep(10_000);
        for (int number = 0; !stopping; number++) {
            int own = number;
            long dueMillis = System.currentTimeMillis() + 2_000 + number % 5_000;
            var unused = requireNonNull(producers.get(number % 2 == 0 ? FILTERED : INBOX))
                    .newMessage()
                    .key("key-" + number % 50)
                    .value(Operation.payload(number))
                    .deliverAt(dueMillis)
                    .sendAsync()
                    .thenRun(() -> acknowledged.put(own, dueMillis));
            Processes.sleep(20);
        }
    }

    void stopSending() throws InterruptedException, PulsarClientException {
        stopping = true;
        sender.join();
        for (Producer<byte[]> producer : producers.values()) {
            producer.flush();
        }
    }

    /** Waits for what the broker has acknowledged. */
    void judge(Verdict verdict, Map<String, Long> figures) {
        long deadline = System.currentTimeMillis() + STUCK_MILLIS;
        while (!firstArrivals.keySet().containsAll(acknowledged.keySet()) && System.currentTimeMillis() < deadline) {
            Processes.sleep(200);
        }
        acknowledged.forEach((number, dueMillis) -> {
            Long arrived = firstArrivals.get(number);
            if (arrived == null || arrived < dueMillis) {
                verdict.add(
                        arrived == null ? Finding.LOST : Finding.EARLY,
                        () -> " intake's message " + number + ", due at " + dueMillis + ", arrived at " + arrived);
            }
        });
        figures.put("messages sent with deliverAt", (long) acknowledged.size());
        figures.put("of those, delivered through intake", (long) throughTheWheel.size());
    }

    @Override
    public void close() throws PulsarClientException {
        stopping = true;
        client.shutdown();
    }
}
