package io.delaywheel.benchmarks.faults;

import io.delaywheel.DelayId;
import io.delaywheel.Due;
import io.delaywheel.Repeat;
import io.delaywheel.benchmarks.rig.Processes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;

/**
 * An Exclusive consumer on each partition, live throughout the run. An entry that the broker hands over again after a
 * reconnect is left out, so a repeat is always a second entry in the topic.
 */
final class Consumers implements AutoCloseable {

    private static final String END = "end-of-run";
    private static final int ACKNOWLEDGE_EVERY = 200;

    private final PulsarClient client;
    private final Topics topics;
    private final List<String> partitions = new ArrayList<>();
    private final List<CompletableFuture<Boolean>> ends = new ArrayList<>();
    private final List<Copy> copies = Collections.synchronizedList(new ArrayList<>());

    Consumers(String serviceUrl, Topics topics) throws PulsarClientException {
        this.topics = topics;
        client = PulsarClient.builder()
                .serviceUrl(serviceUrl)
                .maxBackoffInterval(1, TimeUnit.SECONDS)
                .build();
        subscribe(topics.live());
    }

    void subscribe(List<String> names) throws PulsarClientException {
        for (String topic : names) {
            for (String partition : topics.partitions(topic)) {
                Consumer<byte[]> consumer = client.newConsumer()
                        .topic(partition)
                        .subscriptionName("checker")
                        .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                        .subscribe();
                CompletableFuture<Boolean> end = new CompletableFuture<>();
                partitions.add(partition);
                ends.add(end);
                Processes.daemon("consumer-" + partition, () -> consume(topic, consumer, end));
            }
        }
    }

    private void consume(String topic, Consumer<byte[]> consumer, CompletableFuture<Boolean> end) {
        try {
            MessageId last = MessageId.earliest;
            long count = 0;
            for (Message<byte[]> message = consumer.receive();
                    !message.hasProperty(END);
                    message = consumer.receive()) {
                if (message.getMessageId().compareTo(last) > 0) {
                    last = message.getMessageId();
                    copies.add(copy(topic, message));
                    if (++count % ACKNOWLEDGE_EVERY == 0) {
                        // One that fails in an outage is made up for by the next.
                        var unused = consumer.acknowledgeCumulativeAsync(last);
                    }
                }
            }
            end.complete(true);
        } catch (PulsarClientException | RuntimeException e) {
            end.completeExceptionally(e);
        }
    }

    private static Copy copy(String topic, Message<byte[]> message) {
        byte[] payload = message.getData();
        int number =
                payload.length < Integer.BYTES ? -1 : ByteBuffer.wrap(payload).getInt();
        return new Copy(
                number,
                topic,
                message.hasKey() ? message.getKey().intern() : null,
                Arrays.equals(payload, Operation.payload(number))
                        && Objects.equals(
                                message.getProperty(Due.PROPERTY),
                                message.getProperties()
                                        .getOrDefault(Repeat.NOMINAL_PROPERTY, message.getProperty(Due.PROPERTY))),
                Objects.toString(message.getProperty(DelayId.PROPERTY)),
                Long.parseLong(Objects.toString(message.getProperty(Due.PROPERTY), "-1")),
                message.getPublishTime(),
                System.currentTimeMillis(),
                Objects.toString(message.getProperty(Application.INSTANCE)).intern(),
                message.getMessageId().toString());
    }

    int count() {
        return copies.size();
    }

    /** Puts a mark at the end of each partition, and returns everything before the marks. */
    List<Copy> finish() throws PulsarClientException, InterruptedException, ExecutionException, TimeoutException {
        for (String partition : partitions) {
            try (Producer<byte[]> producer =
                    client.newProducer().topic(partition).create()) {
                producer.newMessage().property(END, "").value(new byte[1]).send();
            }
        }
        CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new)).get(3, TimeUnit.MINUTES);
        return List.copyOf(copies);
    }

    @Override
    public void close() throws PulsarClientException {
        client.close();
    }
}
