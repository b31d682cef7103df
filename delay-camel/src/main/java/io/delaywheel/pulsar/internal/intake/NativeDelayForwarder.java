package io.delaywheel.pulsar.internal.intake;

import static java.util.Objects.requireNonNull;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.pulsar.internal.payload.PayloadSchemas;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageRoutingMode;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.jspecify.annotations.Nullable;

/** Passes a message that the wheel cannot hold on to its topic, unread and with its {@code deliverAt}. */
final class NativeDelayForwarder implements AutoCloseable {

    /** Tells the filter to leave the message to Pulsar. */
    static final String NATIVE_PROPERTY = "DELAY_NATIVE";

    private final Supplier<PulsarClient> clients;
    private final Duration openLimit;
    private final Map<Route, Opening> producers = new HashMap<>();

    private record Route(Destination to, @Nullable PayloadSchema schema, boolean chunking) {}

    private record Opening(CompletableFuture<Producer<byte[]>> producer, long deadlineNanos) {}

    /** @param openLimit how long a producer is waited for. Over a backlog quota, the client tries without end. */
    NativeDelayForwarder(Supplier<PulsarClient> clients, Duration openLimit) {
        this.clients = clients;
        this.openLimit = openLimit;
    }

    /** The chunks of a message in order, without those that were sent twice. */
    static List<Message<byte[]>> distinct(List<Message<byte[]>> chunks) {
        Map<Integer, Message<byte[]>> byNumber = new TreeMap<>();
        chunks.forEach(chunk ->
                byNumber.put(requireNonNull(ClientInsides.entry(chunk).chunk()).number(), chunk));
        return List.copyOf(byNumber.values());
    }

    /** @param parts one entry, or all chunks of a message */
    void forward(List<Message<byte[]>> parts, Destination to, @Nullable SchemaInfo schema)
            throws PulsarClientException, InterruptedException {
        Message<byte[]> first = parts.get(0);
        ClientInsides.Entry entry = ClientInsides.entry(first);
        boolean encrypted = entry.encrypted();
        // Each chunk is encrypted by itself, so encrypted bytes can be neither joined nor cut anew.
        Producer<byte[]> producer = producer(to, schema, !encrypted);
        if (entry.chunk() == null) {
            TypedMessageBuilder<byte[]> copy =
                    copy(producer, first, first.getMessageId().toString());
            if (!encrypted) {
                ClientInsides.forgetPacking(copy);
            }
            copy.value(first.getData()).send();
            return;
        }
        List<Message<byte[]>> chunks = distinct(parts);
        String id = chunks.get(0).getMessageId() + ";"
                + chunks.get(chunks.size() - 1).getMessageId();
        if (encrypted) {
            for (Message<byte[]> chunk : chunks) {
                copy(producer, chunk, id).value(chunk.getData()).send();
            }
            return;
        }
        ByteBuffer whole =
                ByteBuffer.allocate(chunks.stream().mapToInt(Message::size).sum());
        chunks.forEach(chunk -> whole.put(chunk.getData()));
        TypedMessageBuilder<byte[]> copy = copy(producer, first, id);
        ClientInsides.forgetChunking(copy);
        copy.value(whole.array()).send();
    }

    private static TypedMessageBuilder<byte[]> copy(Producer<byte[]> producer, Message<byte[]> original, String id) {
        TypedMessageBuilder<byte[]> copy = producer.newMessage();
        ClientInsides.copyMetadata(original, copy);
        Map<String, String> properties = new HashMap<>(original.getProperties());
        properties.put(DelayId.PROPERTY, id);
        properties.put(NATIVE_PROPERTY, "true");
        return copy.properties(properties);
    }

    private Producer<byte[]> producer(Destination to, @Nullable SchemaInfo schema, boolean chunking)
            throws PulsarClientException, InterruptedException {
        Route route = new Route(to, PayloadSchemas.of(schema), chunking);
        Opening opening = producers.get(route);
        if (opening == null) {
            CompletableFuture<Producer<byte[]>> producer = clients.get()
                    .newProducer(schema == null ? Schema.BYTES : new OpaqueSchema(schema))
                    .topic(to.topic())
                    .enableBatching(false)
                    .enableChunking(chunking)
                    // Encrypted chunks are sent one by one, and must stay together though they have no key.
                    .messageRoutingMode(
                            chunking ? MessageRoutingMode.RoundRobinPartition : MessageRoutingMode.SinglePartition)
                    .createAsync();
            opening = new Opening(producer, System.nanoTime() + openLimit.toNanos());
            producers.put(route, opening);
        }
        try {
            return opening.producer().get(opening.deadlineNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new PulsarClientException("The broker did not accept a producer within " + openLimit.toSeconds()
                    + " s. Check whether the topic is over its backlog quota");
        } catch (ExecutionException e) {
            producers.remove(route);
            throw PulsarClientException.unwrap(e);
        }
    }

    /** Keeps the producers that are still opening, so that a topic that accepts none does not collect attempts. */
    void closeOpenProducers() {
        producers.values().removeIf(opening -> {
            boolean done = opening.producer().isDone();
            if (done) {
                closeOnceOpen(opening);
            }
            return done;
        });
    }

    @Override
    public void close() {
        producers.values().forEach(NativeDelayForwarder::closeOnceOpen);
    }

    private static void closeOnceOpen(Opening opening) {
        var unused = opening.producer().thenCompose(Producer::closeAsync);
    }
}
