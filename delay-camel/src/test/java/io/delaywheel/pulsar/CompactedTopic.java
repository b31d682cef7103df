package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pulsar.client.admin.LongRunningProcessStatus.Status;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.policies.data.RetentionPolicies;

/** A fresh topic of strings on the shared broker. Writes are spelled {@code A=1}, and {@code A=} for a delete. */
public final class CompactedTopic implements AutoCloseable {

    public static final PulsarClient CLIENT;
    static final PulsarAdmin ADMIN;
    private static final String RETAINING = "public/compacted";

    static {
        try {
            LocalBroker broker = LocalBroker.shared();
            CLIENT = PulsarClient.builder().serviceUrl(broker.serviceUrl()).build();
            ADMIN = PulsarAdmin.builder().serviceHttpUrl(broker.adminUrl()).build();
            ADMIN.namespaces().createNamespace(RETAINING);
            ADMIN.namespaces().setRetention(RETAINING, new RetentionPolicies(-1, -1));
        } catch (PulsarClientException | PulsarAdminException e) {
            throw new IllegalStateException(e);
        }
    }

    public final String name;
    private final List<String> partitions;
    private final Producer<String> producer;

    final PulsarClient client;
    final PulsarAdmin admin;

    private CompactedTopic(String namespace, int partitionCount, boolean batched) throws Exception {
        this(CLIENT, ADMIN, namespace, partitionCount, batched);
    }

    /** On a broker of the caller's. */
    CompactedTopic(PulsarClient client, PulsarAdmin admin, String namespace, int partitionCount, boolean batched)
            throws Exception {
        this.client = client;
        this.admin = admin;
        name = namespace + "/t-" + UUID.randomUUID();
        if (partitionCount > 0) {
            admin.topics().createPartitionedTopic(name, partitionCount);
        }
        partitions = partitionCount == 0
                ? List.of(name)
                : IntStream.range(0, partitionCount)
                        .mapToObj(i -> name + "-partition-" + i)
                        .toList();
        producer = client.newProducer(Schema.STRING)
                .topic(name)
                .enableBatching(batched)
                .batchingMaxPublishDelay(1, SECONDS)
                .blockIfQueueFull(true)
                .create();
    }

    public static CompactedTopic plain() throws Exception {
        return of(0, false);
    }

    static CompactedTopic of(int partitions, boolean batched) throws Exception {
        return new CompactedTopic(RETAINING, partitions, batched);
    }

    /** With neither retention nor compaction. */
    static CompactedTopic keepingNothing() throws Exception {
        return new CompactedTopic("public/default", 0, false);
    }

    /** With no retention: what has been compacted is trimmed from the log. */
    static CompactedTopic trimming() throws Exception {
        CompactedTopic topic = keepingNothing();
        topic.compact();
        return topic;
    }

    /** Returns when all are acknowledged. A batching producer sends them as one batch for each partition. */
    public void write(String... writes) throws PulsarClientException {
        List<CompletableFuture<MessageId>> sent = new ArrayList<>();
        for (String write : writes) {
            String[] parts = write.split("=", -1);
            var message = producer.newMessage().value(parts[1].isEmpty() ? null : parts[1]);
            sent.add((parts[0].isEmpty() ? message : message.key(parts[0])).sendAsync());
        }
        producer.flush();
        sent.forEach(CompletableFuture::join);
    }

    public void compact() throws PulsarAdminException {
        for (String partition : partitions) {
            assertThat(compact(partition)).isEqualTo(Status.SUCCESS);
        }
    }

    Status compact(String partition) throws PulsarAdminException {
        admin.topics().triggerCompaction(partition);
        return await().pollDelay(Duration.ZERO)
                .pollInterval(20, MILLISECONDS)
                .atMost(120, SECONDS)
                .until(() -> admin.topics().compactionStatus(partition).status, status -> status != Status.RUNNING);
    }

    void trimToItsLastLedger() {
        await().until(() -> {
            admin.topics().trimTopic(name);
            return admin.topics().getInternalStats(name).ledgers.size() == 1;
        });
    }

    List<String> partitions() {
        return partitions;
    }

    public List<String> subscriptions() throws PulsarAdminException {
        return admin.topics().getSubscriptions(name).stream()
                .filter(subscription -> !subscription.equals("__compaction"))
                .toList();
    }

    static String spell(Update<String> update) {
        return update.key() + "=" + (update.isDeleted() ? "" : update.value());
    }

    /** All that the reader has to give right now, one receive at a time. */
    static List<String> drain(CompactedReader<String> reader) {
        List<String> updates = new ArrayList<>();
        for (var next = reader.receive(Duration.ZERO); next.isPresent(); next = reader.receive(Duration.ZERO)) {
            updates.add(spell(next.get()));
        }
        return updates;
    }

    @Override
    public void close() throws PulsarClientException {
        producer.close();
    }
}
