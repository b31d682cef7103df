package io.delaywheel.pulsar.internal.schema;

import io.delaywheel.Destination;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.impl.LookupService;
import org.apache.pulsar.client.impl.ProducerBuilderImpl;
import org.apache.pulsar.common.naming.TopicName;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;

/**
 * Asks the broker about a topic's schemas, in ways that register none. A producer with the schema in question would get
 * the broker's own verdict, but a schema that passes becomes the topic's latest, and older pending messages may not fit
 * behind it.
 */
record TopicSchemas(PulsarClient client, Destination topic) {

    private static final long TIMEOUT_SECONDS = 30;
    private static final int MAX_VERSIONS = 1_000;

    /** After a delete, the broker answers with a marker that has no type. */
    Optional<SchemaInfo> latest() throws InterruptedException, ExecutionException, TimeoutException {
        return await(lookup().getSchema(TopicName.get(topic.topic())))
                .filter(found -> found.getType() != SchemaType.NONE && found.getType() != SchemaType.BYTES);
    }

    /** Whether a schema is a version before the latest, which the broker then takes without comparing. */
    boolean hasEarlier(SchemaInfo schema, SchemaInfo latest)
            throws InterruptedException, ExecutionException, TimeoutException {
        for (long number = 0; number < MAX_VERSIONS; number++) {
            byte[] version = ByteBuffer.allocate(Long.BYTES).putLong(number).array();
            Optional<SchemaInfo> found = await(lookup().getSchema(TopicName.get(topic.topic()), version));
            if (found.filter(earlier -> SchemaCompatibility.isSame(earlier, latest))
                    .isPresent()) {
                break;
            }
            if (found.filter(earlier -> SchemaCompatibility.isSame(earlier, schema))
                    .isPresent()) {
                return true;
            }
        }
        return false;
    }

    /**
     * Whether the strategy is seen to be {@code ALWAYS_COMPATIBLE}, the only one that admits a reader of another type.
     * A reader's schema is registered only on a topic with no schema and no other client, which the first reader rules
     * out even if the schema is deleted meanwhile. A role that may not consume learns nothing.
     */
    boolean takesAnySchema(SchemaInfo latest) throws InterruptedException {
        Schema<?> other = latest.getType() == SchemaType.BOOLEAN ? Schema.INT8 : Schema.BOOL;
        try {
            String partition =
                    await(client.getPartitionsForTopic(topic.topic(), false)).get(0);
            CompletableFuture<? extends Reader<?>> guard = reader(partition, Schema.BYTES);
            try {
                await(guard);
                tryOpening(reader(partition, other), Reader::closeAsync);
                return true;
            } finally {
                closeWhenOpen(guard, Reader::closeAsync);
            }
        } catch (ExecutionException | TimeoutException e) {
            return false;
        }
    }

    /** Whether the topic is seen to enforce its schema. A producer of plain bytes has none to register. */
    boolean refusesPlainBytes() throws InterruptedException {
        try {
            tryOpening(client.newProducer().topic(topic.topic()).createAsync(), Producer::closeAsync);
            return false;
        } catch (ExecutionException | TimeoutException e) {
            return e.getCause() instanceof PulsarClientException.IncompatibleSchemaException;
        }
    }

    private CompletableFuture<? extends Reader<?>> reader(String partition, Schema<?> schema) {
        return client.newReader(schema)
                .topic(partition)
                .startMessageId(MessageId.latest)
                .receiverQueueSize(1)
                .createAsync();
    }

    private static <T extends Closeable> void tryOpening(
            CompletableFuture<T> opening, Function<? super T, CompletableFuture<Void>> close)
            throws InterruptedException, ExecutionException, TimeoutException {
        closeWhenOpen(opening, close);
        await(opening);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // what fails to open or to close needs nothing more
    private static <T extends Closeable> void closeWhenOpen(
            CompletableFuture<T> opening, Function<? super T, CompletableFuture<Void>> close) {
        opening.thenCompose(close);
    }

    /** Through a builder, because the application's client may be a wrapper, as Spring Pulsar's is. */
    private LookupService lookup() {
        return ((ProducerBuilderImpl<?>) client.newProducer()).getClient().getLookup();
    }

    private static <T> T await(CompletableFuture<T> answer)
            throws InterruptedException, ExecutionException, TimeoutException {
        return answer.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }
}
