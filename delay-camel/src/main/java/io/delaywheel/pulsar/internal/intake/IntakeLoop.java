package io.delaywheel.pulsar.internal.intake;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.pulsar.internal.memory.MemoryPool;
import io.delaywheel.pulsar.internal.memory.ReceiverQueueSize;
import io.delaywheel.pulsar.internal.memory.Sizes;
import io.delaywheel.pulsar.internal.presence.BrokerPresence;
import io.delaywheel.spi.Adopter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/**
 * The loop of one topic: subscribe, read a batch, transfer it. After any failure it starts over with a new consumer,
 * which is sent everything unacknowledged and lets another instance take over meanwhile.
 */
public final class IntakeLoop implements Runnable {

    private static final Logger LOG = LoggerFactory.getLogger(IntakeLoop.class);
    private static final String SUBSCRIBE = "accept the subscription";
    private static final int IDLE_MILLIS = 100;
    private static final int GAP_MILLIS = 20;
    private static final long GATHER_NANOS = Duration.ofMillis(150).toNanos();
    private static final long FIRST_BACKOFF_MILLIS = 200;
    private static final long MAX_BACKOFF_MILLIS = 10_000;

    /**
     * How long what was left in the topic waits for another try. It is also the longest pause after which the
     * consumer's queue is still trusted, so it must stay well under the grace period of {@link AdoptedIdPruner}.
     */
    private static final long RENEW_NANOS = Duration.ofMinutes(1).toNanos();

    private final String topic;
    private final Supplier<IntakeTopic> sources;
    private final Supplier<PulsarClient> clients;
    private final Adopter adopter;
    private final int batchSize;
    private final MemoryPool memory;
    private final ReceiverQueueSize receiverQueue;
    private final NativeDelayForwarder forwarder;
    private final StateReporter reporter;
    private final AdoptedIdPruner pruner;
    private final CountDownLatch tried = new CountDownLatch(1);
    private final CountDownLatch stopped = new CountDownLatch(1);
    private BackOffExecution pausesMillis = startBackOff();

    public IntakeLoop(
            String topic,
            Supplier<IntakeTopic> sources,
            Supplier<PulsarClient> clients,
            Adopter adopter,
            int batchSize,
            MemoryPool memory,
            StateReporter reporter,
            AdoptedIdPruner pruner) {
        this.topic = topic;
        this.sources = sources;
        this.clients = clients;
        this.adopter = adopter;
        this.batchSize = batchSize;
        this.memory = memory;
        this.receiverQueue = new ReceiverQueueSize(2 * batchSize);
        this.forwarder = new NativeDelayForwarder(clients, BrokerWait.LIMIT);
        this.reporter = reporter;
        this.pruner = pruner;
    }

    public String topic() {
        return topic;
    }

    public StateReporter reporter() {
        return reporter;
    }

    /** Opens once the first subscription has succeeded or failed. */
    public CountDownLatch tried() {
        return tried;
    }

    public void stop() {
        stopped.countDown();
    }

    private boolean isRunning() {
        return stopped.getCount() > 0;
    }

    @Override
    public void run() {
        try (forwarder) {
            while (isRunning()) {
                try {
                    session();
                } catch (PulsarClientException | RuntimeException | LinkageError | OutOfMemoryError e) {
                    failed(e);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void failed(Throwable cause) throws InterruptedException {
        if (!isRunning()) {
            return;
        }
        LOG.debug("Intake of {} failed", topic, cause);
        reporter.topicIs(
                IntakeState.FAILING, "Its messages wait in the topic until this passes: " + Text.reason(cause));
        tried.countDown();
        var unused = stopped.await(pausesMillis.nextBackOff(), MILLISECONDS);
    }

    private static BackOffExecution startBackOff() {
        ExponentialBackOff backOff = new ExponentialBackOff(FIRST_BACKOFF_MILLIS, 2);
        backOff.setMaxInterval(MAX_BACKOFF_MILLIS);
        return backOff.start();
    }

    private void session() throws PulsarClientException, InterruptedException {
        IntakeTopic source = sources.get();
        try (FetchAhead fetched = new FetchAhead(memory, receiverQueue)) {
            session(clients.get(), source, fetched);
        } finally {
            source.release();
            forwarder.closeOpenProducers();
        }
    }

    private void session(PulsarClient client, IntakeTopic source, FetchAhead fetched)
            throws PulsarClientException, InterruptedException {
        BrokerPresence.require(client);
        OpaqueSchema schemas = OpaqueSchema.any();
        EntryUnpacker unpacker = new EntryUnpacker(fetched::admit);
        // Failover, because a Shared subscription would get each entry only when it is due.
        CompletableFuture<Consumer<byte[]>> subscribing = source.configure(unpacker.consumer(client, topic, schemas))
                .subscriptionType(SubscriptionType.Failover)
                .receiverQueueSize(fetched.queueSize())
                .maxTotalReceiverQueueSizeAcrossPartitions(8 * batchSize)
                .subscribeAsync();
        try {
            if (awaitSubscription(subscribing)) {
                Consumer<byte[]> consumer = BrokerWait.await(subscribing, SUBSCRIBE);
                List<String> partitions =
                        BrokerWait.await(client.getPartitionsForTopic(topic, true), "list the partitions");
                fetched.subscribed(consumer, partitions.size());
                reporter.subscribed(partitions, source.initialState());
                tried.countDown();
                BatchTransfer transfer = new BatchTransfer(consumer, schemas, source, adopter, forwarder, reporter);
                read(client, consumer, unpacker, source, transfer, fetched);
            }
        } finally {
            boolean subscribed = subscribing.isDone();
            CompletableFuture<Void> closing = subscribing.thenCompose(Consumer::closeAsync);
            if (subscribed) {
                // A consumer that cannot be closed ends with its connection.
                BrokerWait.await(closing.exceptionally(failure -> null), "close the consumer");
            }
        }
    }

    /** Returns false if intake is stopped first. */
    private boolean awaitSubscription(CompletableFuture<?> subscribing)
            throws PulsarClientException, InterruptedException {
        long began = System.nanoTime();
        while (!subscribing.isDone()) {
            if (stopped.await(10, MILLISECONDS)) {
                return false;
            }
            if (System.nanoTime() - began > BrokerWait.LIMIT.toNanos()) {
                throw BrokerWait.timedOut(SUBSCRIBE);
            }
        }
        return true;
    }

    private void read(
            PulsarClient client,
            Consumer<byte[]> consumer,
            EntryUnpacker unpacker,
            IntakeTopic source,
            BatchTransfer transfer,
            FetchAhead fetched)
            throws PulsarClientException, InterruptedException {
        long began = System.nanoTime();
        long lastTurn = began;
        boolean needsRedelivery = false;
        while (isRunning()) {
            IntakeBatch batch = receive(consumer, source, fetched.batchBytes());
            long now = System.nanoTime();
            if (now - (needsRedelivery ? began : lastTurn) > RENEW_NANOS) {
                return;
            }
            lastTurn = now;
            transfer.run(batch);
            fetched.dealtWith(batch.bytes);
            needsRedelivery |= batch.needsRedelivery || unpacker.hasFailed();
            if (!batch.toStore.isEmpty()) {
                pausesMillis = startBackOff();
            }
            source.upkeep(client);
            pruner.forgetSome();
            if (fetched.needsNewConsumer(batch.bytes == 0)) {
                return;
            }
        }
    }

    /** Takes what keeps arriving for a short while, so that a steady stream costs few transactions. */
    private IntakeBatch receive(Consumer<byte[]> consumer, IntakeTopic source, long maxBytes)
            throws PulsarClientException {
        IntakeBatch batch = new IntakeBatch();
        long untilNanos = System.nanoTime() + GATHER_NANOS;
        for (int count = 0; count < batchSize && batch.bytes < maxBytes; count++) {
            int gapMillis = System.nanoTime() - untilNanos < 0 ? GAP_MILLIS : 0;
            Message<byte[]> message = consumer.receive(count == 0 ? IDLE_MILLIS : gapMillis, MILLISECONDS);
            if (message == null) {
                break;
            }
            batch.bytes += Sizes.ofMessage(message);
            source.sort(message, batch);
        }
        return batch;
    }
}
