package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.Destination;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.pulsar.internal.memory.MemoryPool;
import io.delaywheel.spi.Adoption.Position;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A topic that only intake reads. Every message in it is meant for one target topic, and no plug-in is needed. */
public final class InboxTopic implements IntakeTopic {

    static final String SUBSCRIPTION = "delaywheel-inbox";

    private static final Logger LOG = LoggerFactory.getLogger(InboxTopic.class);
    private static final int PROBE_SECONDS = 1;

    private final Destination target;
    private final AdoptedIdPruner pruner;
    private final long probeEveryNanos;
    private final IncompleteMessages incomplete;

    /** The last stored position of each partition that may still have remembered ids. */
    private final Map<String, Position> lastStored = new HashMap<>();

    private long nextProbeNanos;

    public InboxTopic(Destination target, AdoptedIdPruner pruner, Duration probeEvery, MemoryPool chunks) {
        this.incomplete = new IncompleteMessages(chunks);
        this.target = target;
        this.pruner = pruner;
        probeEveryNanos = probeEvery.toNanos();
        nextProbeNanos = System.nanoTime() + probeEveryNanos;
    }

    @Override
    public ConsumerBuilder<byte[]> configure(ConsumerBuilder<byte[]> consumer) {
        return consumer.subscriptionName(SUBSCRIPTION)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest);
    }

    @Override
    public IntakeState initialState() {
        return IntakeState.ACTIVE;
    }

    @Override
    public Destination destination(String partition) {
        return target;
    }

    @Override
    public void sort(Message<byte[]> message, IntakeBatch batch) {
        ClientInsides.Entry entry = ClientInsides.entry(message);
        if (entry.chunk() != null) {
            incomplete.add(message, entry.chunk(), batch);
        } else if (entry.encrypted() || entry.nullKey()) {
            batch.toForward.add(List.of(message));
        } else {
            batch.store(message);
            lastStored.put(message.getTopicName(), Positions.of(message));
        }
    }

    @Override
    public void release() {
        incomplete.clear();
    }

    /**
     * Finds out which ids can be forgotten. No client is told where a cursor is stored, but the broker deletes an entry
     * only once every cursor is durably past it.
     */
    @Override
    public void upkeep(PulsarClient client) throws InterruptedException {
        if (System.nanoTime() - nextProbeNanos < 0) {
            return;
        }
        for (Map.Entry<String, Position> last : Map.copyOf(lastStored).entrySet()) {
            if (probe(client, last.getKey(), last.getValue())) {
                lastStored.remove(last.getKey());
            }
        }
        nextProbeNanos = System.nanoTime() + probeEveryNanos;
    }

    /** Returns whether everything up to {@code last} is deleted. */
    private boolean probe(PulsarClient client, String partition, Position last) throws InterruptedException {
        EntryUnpacker unpacker = new EntryUnpacker();
        CompletableFuture<Consumer<byte[]>> subscribing = unpacker.consumer(client, partition, OpaqueSchema.any())
                .subscriptionName("delaywheel-probe-" + UUID.randomUUID())
                .subscriptionMode(SubscriptionMode.NonDurable)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .receiverQueueSize(1)
                .subscribeAsync();
        try {
            Consumer<byte[]> probe = BrokerWait.await(subscribing, "accept the subscription");
            var ends = BrokerWait.await(probe.getLastMessageIdsAsync(), "tell where the topic ends");
            boolean empty = ((MessageIdAdv) ends.get(0)).getEntryId() < 0;
            Message<byte[]> first = probe.receive(PROBE_SECONDS, TimeUnit.SECONDS);
            if ((first == null && !empty) || unpacker.hasFailed()) {
                return false;
            }
            Position deleted = first == null ? last : before(Positions.of(first));
            pruner.passed(partition, deleted);
            return Positions.ORDER.compare(deleted, last) >= 0;
        } catch (PulsarClientException e) {
            LOG.warn("Cannot find the first entry of {}, so its ids are remembered for longer", partition, e);
            return false;
        } finally {
            var unused = subscribing.thenCompose(Consumer::closeAsync);
        }
    }

    private static Position before(Position position) {
        return new Position(position.ledger(), position.entry() - 1);
    }
}
