package io.delaywheel.benchmarks.scenario;

import io.delaywheel.Repeat;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Probe;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Sample;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionType;
import org.jspecify.annotations.Nullable;

/** A real consumer, on the Shared subscription that native delay needs, which notes when each probe first arrives. */
final class Arrivals implements AutoCloseable {

    static final String SUBSCRIPTION = "bench";

    /** A message counts as lost when nothing has arrived for this long. */
    private static final Duration SILENCE = Duration.ofSeconds(30);

    private final String topic;
    private final Consumer<byte[]> consumer;
    private final long[] arrivedMicros;
    private final long[] dueMillis;
    private final Thread thread;
    private volatile boolean closed;
    private volatile int series;
    private volatile @Nullable Exception failure;
    private int distinct;
    private int repeats;
    private long lastMicros;

    Arrivals(PulsarClient client, String topic, int most) throws PulsarClientException {
        this(client, topic, 1, most);
    }

    /** Listens to the topics of a {@link Load} over this many. */
    Arrivals(PulsarClient client, String topic, int topics, int most) throws PulsarClientException {
        this.topic = topic;
        arrivedMicros = new long[most];
        dueMillis = new long[most];
        consumer = client.newConsumer()
                .topics(Load.topicNames(topic, topics))
                .subscriptionName(SUBSCRIPTION)
                .subscriptionType(SubscriptionType.Shared)
                .receiverQueueSize(20_000)
                .subscribe();
        thread = Processes.daemon("consumer", this::consume);
    }

    private void consume() {
        try {
            while (!closed) {
                Message<byte[]> message = consumer.receive(100, TimeUnit.MILLISECONDS);
                if (message != null) {
                    note(label(message), Instant.now());
                    consumer.acknowledge(message);
                }
            }
        } catch (IOException | RuntimeException e) {
            failure = e;
        }
    }

    /** Gives the occurrences of so many series numbers of their own: all first ones, then all second ones, and so on. */
    void expectSeries(int count) {
        series = count;
    }

    private Probe.Label label(Message<byte[]> message) throws IOException {
        Probe.Label label = Probe.label(message.getData());
        return series == 0
                ? label
                : new Probe.Label(
                        label.number() + series * (Integer.parseInt(message.getProperty(Repeat.NUMBER_PROPERTY)) - 1),
                        Long.parseLong(message.getProperty(Repeat.NOMINAL_PROPERTY)));
    }

    private synchronized void note(Probe.Label label, Instant now) {
        int number = label.number();
        if (arrivedMicros[number] != 0) {
            repeats++;
            return;
        }
        lastMicros = now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
        arrivedMicros[number] = lastMicros;
        dueMillis[number] = label.dueMillis();
        distinct++;
    }

    String topic() {
        return topic;
    }

    /** Waits for this many different messages, and throws if one is lost. */
    void await(int count) {
        await(count, SILENCE);
    }

    void await(int count, Duration silence) {
        double start = (double) System.currentTimeMillis();
        while (distinct() < count) {
            requireConsuming();
            if (System.currentTimeMillis() - Math.max(start, lastMillis()) > silence.toMillis()) {
                throw new IllegalStateException(
                        "Lost messages: " + distinct() + " of " + count + " arrived on " + topic + ".");
            }
            Processes.sleep(10);
        }
    }

    /** Tells whether this many different messages have arrived by the end of the limit. */
    boolean awaitWithin(int count, Duration limit) {
        long deadline = System.currentTimeMillis() + limit.toMillis();
        while (distinct() < count && System.currentTimeMillis() < deadline) {
            requireConsuming();
            Processes.sleep(10);
        }
        return distinct() >= count;
    }

    private void requireConsuming() {
        if (failure != null) {
            throw new IllegalStateException("The consumer of " + topic + " failed.", failure);
        }
    }

    void requireNoneEarly() {
        if (early() > 0) {
            throw new IllegalStateException(early() + " messages arrived early on " + topic + ".");
        }
    }

    synchronized int distinct() {
        return distinct;
    }

    synchronized int repeats() {
        return repeats;
    }

    /** When the latest new message arrived, in epoch milliseconds. */
    synchronized double lastMillis() {
        return lastMicros / 1e3;
    }

    /** How many messages arrived before they were due. */
    synchronized long early() {
        return arrived().filter(number -> lateMillis(number) < 0).count();
    }

    /** The lateness in milliseconds of the messages that were due in a span, its end left out. */
    synchronized Sample lateness(long fromMillis, long toMillis) {
        return new Sample(arrived()
                .filter(number -> dueMillis[number] >= fromMillis && dueMillis[number] < toMillis)
                .mapToDouble(this::lateMillis));
    }

    private IntStream arrived() {
        return IntStream.range(0, arrivedMicros.length).filter(number -> arrivedMicros[number] != 0);
    }

    private double lateMillis(int number) {
        return (arrivedMicros[number] - dueMillis[number] * 1_000) / 1e3;
    }

    /** Drops the subscription, and with it whatever the broker still holds for it. */
    @Override
    public void close() throws PulsarClientException {
        closed = true;
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        consumer.unsubscribe();
    }
}
