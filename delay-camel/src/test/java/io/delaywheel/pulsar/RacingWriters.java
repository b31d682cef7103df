package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.pulsar.client.admin.LongRunningProcessStatus.Status;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClientException;

/**
 * Writers that race whoever reads their topic. Each key has one writer, which numbers its writes, so the promise can be
 * checked for every answer. The seed fixes what each party does, though not how they interleave.
 */
final class RacingWriters implements AutoCloseable {
    static final int KEYS = 60;
    private static final int WRITERS = 3;
    private static final String ABORTED = "aborted";

    private final CompactedTopic topic;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> parties = new ArrayList<>();

    /** For each key, whether its nth write is a delete. Every key starts deleted. */
    private final List<List<Boolean>> deletes = IntStream.range(0, KEYS)
            .<List<Boolean>>mapToObj(key -> new CopyOnWriteArrayList<>(List.of(true)))
            .toList();

    private final AtomicIntegerArray acknowledged = new AtomicIntegerArray(KEYS);

    /** Writes that an open transaction keeps from every reader. They count from when it ends. */
    private final Map<Integer, Integer> heldBack = new HashMap<>();

    private final AtomicInteger compactions = new AtomicInteger();
    private boolean transactionOpen;
    private volatile boolean racing = true;

    /** One step of a party, which is repeated while the race lasts. */
    interface Step {
        void run() throws Exception;
    }

    /** @param transactions whether one writer uses them, and aborts every other */
    RacingWriters(CompactedTopic topic, long seed, boolean transactions) {
        this.topic = topic;
        for (int i = 0; i < WRITERS; i++) {
            int writer = i;
            parties.add(
                    threads.submit(() -> write(writer, new Random(seed * 31 + writer), transactions && writer == 0)));
        }
    }

    void join(Step step) {
        parties.add(threads.submit(() -> {
            while (racing) {
                step.run();
            }
            return null;
        }));
    }

    /** Compacts a partition or, every fourth round, unloads it. */
    void disturb(int rounds, Random random) throws Exception {
        List<Status> outcomes = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            String partition =
                    topic.partitions().get(random.nextInt(topic.partitions().size()));
            Thread.sleep(random.nextInt(60));
            if (round % 4 == 3) {
                topic.admin.topics().unload(partition);
            } else {
                outcomes.add(topic.compact(partition));
            }
        }
        // The broker starts none while a partition has nothing to read, as behind an open transaction.
        assertThat(outcomes).isSubsetOf(Status.SUCCESS, Status.NOT_RUN);
        compactions.addAndGet(Collections.frequency(outcomes, Status.SUCCESS));
    }

    /** Ends the race, throws what a party has thrown, and returns what the topic holds. */
    Map<String, String> finish() throws Exception {
        racing = false;
        for (Future<?> party : parties) {
            party.get(120, SECONDS);
        }
        Map<String, String> live = new HashMap<>();
        for (int key = 0; key < KEYS; key++) {
            if (!deletes.get(key).get(acknowledged.get(key))) {
                live.put(Integer.toString(key), Integer.toString(acknowledged.get(key)));
            }
        }
        assertThat(live).isNotEmpty();
        assertThat(compactions).hasPositiveValue();
        return live;
    }

    private Void write(int writer, Random random, boolean transactions) throws Exception {
        try (Producer<String> producer = topic.client
                .newProducer(Schema.STRING)
                .topic(topic.name)
                .enableBatching(writer < 2)
                .create()) {
            for (int burst = 0; racing; burst++) {
                // A burst writes a key at most once, so a resend after an unload cannot reorder a key's writes.
                int[] keys = random.ints(4, 0, KEYS / WRITERS)
                        .map(i -> i * WRITERS + writer)
                        .distinct()
                        .toArray();
                if (transactions) {
                    writeInTransaction(producer, keys, random, burst % 2 == 0);
                } else {
                    send(producer::newMessage, keys, random);
                }
                Thread.sleep(random.nextInt(transactions ? 60 : 20));
            }
        }
        return null;
    }

    private void send(Supplier<TypedMessageBuilder<String>> messages, int[] keys, Random random) {
        List<CompletableFuture<?>> burst = new ArrayList<>();
        for (int key : keys) {
            boolean delete = random.nextInt(3) == 0;
            int version = deletes.get(key).size();
            deletes.get(key).add(delete);
            burst.add(messages.get()
                    .key(Integer.toString(key))
                    .value(delete ? null : Integer.toString(version))
                    .sendAsync()
                    .thenRun(() -> acknowledge(key, version)));
        }
        burst.forEach(CompletableFuture::join);
    }

    private void writeInTransaction(Producer<String> producer, int[] keys, Random random, boolean commit)
            throws Exception {
        Transaction transaction = topic.client
                .newTransaction()
                .withTransactionTimeout(5, MINUTES)
                .build()
                .get();
        setTransactionOpen(true);
        if (commit) {
            send(() -> producer.newMessage(transaction), keys, random);
        } else {
            for (int key : keys) {
                producer.newMessage(transaction)
                        .key(Integer.toString(key))
                        .value(random.nextBoolean() ? null : ABORTED)
                        .send();
            }
        }
        Thread.sleep(random.nextInt(60));
        try {
            (commit ? transaction.commit() : transaction.abort()).get();
        } catch (ExecutionException e) {
            // After an unload the client asks again, and the coordinator may have finished it by then.
            assertThat(e.getCause())
                    .isInstanceOfAny(
                            TransactionCoordinatorClientException.TransactionNotFoundException.class,
                            TransactionCoordinatorClientException.InvalidTxnStatusException.class);
        }
        // A broker can miss that end in its answers until the next plain write. The manual says so.
        for (String partition : topic.partitions()) {
            try (Producer<String> plain = topic.client
                    .newProducer(Schema.STRING)
                    .topic(partition)
                    .enableBatching(false)
                    .create()) {
                plain.send("no key");
            }
        }
        setTransactionOpen(false);
    }

    private synchronized void acknowledge(int key, int version) {
        if (transactionOpen) {
            heldBack.put(key, version);
        } else {
            acknowledged.set(key, version);
        }
    }

    private synchronized void setTransactionOpen(boolean open) {
        transactionOpen = open;
        heldBack.forEach(acknowledged::set);
        heldBack.clear();
    }

    /** For each key, the oldest version that a call which begins now may give. */
    int[] floor() {
        return IntStream.range(0, KEYS).map(acknowledged::get).toArray();
    }

    void assertFresh(int key, String value, int[] floor) {
        assertThat(value).isNotEqualTo(ABORTED);
        if (value != null) {
            assertThat(Integer.parseInt(value)).as("version of key %d", key).isGreaterThanOrEqualTo(floor[key]);
        } else {
            assertThat(deletes.get(key).lastIndexOf(true))
                    .as("last delete of key %d, which was said to be gone", key)
                    .isGreaterThanOrEqualTo(floor[key]);
        }
    }

    @Override
    public void close() {
        racing = false;
        threads.shutdownNow();
    }
}
