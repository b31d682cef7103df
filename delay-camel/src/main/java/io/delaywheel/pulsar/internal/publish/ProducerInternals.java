package io.delaywheel.pulsar.internal.publish;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.reflect.Field;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.pulsar.client.api.BatchMessageContainer;
import org.apache.pulsar.client.api.BatcherBuilder;
import org.apache.pulsar.client.impl.AbstractBatchMessageContainer;
import org.apache.pulsar.client.impl.ProducerImpl;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.util.ReflectionUtils;

/**
 * Sets two values of one producer for which Pulsar has no setting. It reaches them through the producer's batchers, one
 * for each partition. No promise rests on them: a client without these fields takes more memory, and names a cause later.
 */
final class ProducerInternals implements BatcherBuilder {

    private static final long serialVersionUID = 1L;

    /** Long enough for a topic that moves to another broker. */
    private static final long RETRY_SECONDS = 2;

    private static final int FIRST_BUFFER_BYTES = 1024;
    private static final @Nullable Field BUFFER_BYTES =
            field(AbstractBatchMessageContainer.class, "maxBatchSize", int.class);
    private static final @Nullable Field PRODUCER =
            field(AbstractBatchMessageContainer.class, "producer", ProducerImpl.class);
    private static final @Nullable Field RETRY_UNTIL_MS = field(ProducerImpl.class, "producerDeadline", long.class);

    private final BatcherBuilder batcher;
    private final transient List<AbstractBatchMessageContainer> containers = new CopyOnWriteArrayList<>();

    ProducerInternals(BatcherBuilder batcher) {
        this.batcher = batcher;
    }

    @Override
    public BatchMessageContainer build() {
        BatchMessageContainer built = batcher.build();
        if (built instanceof AbstractBatchMessageContainer container) {
            containers.add(container);
            CompletableFuture.delayedExecutor(RETRY_SECONDS, SECONDS, Runnable::run)
                    .execute(() -> endRetries(container));
        }
        return built;
    }

    /**
     * The default batcher gives each batch a buffer as large as the largest of late, and counts it against the client's
     * memory. After one message of 5 MB, 13 small batches would fill the client's 64 MB.
     */
    void forgetBatchSizes() {
        if (BUFFER_BYTES != null) {
            for (AbstractBatchMessageContainer container : containers) {
                ReflectionUtils.setField(BUFFER_BYTES, container, FIRST_BUFFER_BYTES);
            }
        }
    }

    /**
     * Has a producer that is still opening fail with the broker's next refusal. The client would keep one such as a full
     * backlog to itself for over a minute. An open producer goes on reconnecting.
     */
    private static void endRetries(AbstractBatchMessageContainer container) {
        Object producer = PRODUCER == null ? null : ReflectionUtils.getField(PRODUCER, container);
        if (producer != null && RETRY_UNTIL_MS != null) {
            ReflectionUtils.setField(RETRY_UNTIL_MS, producer, 1L);
        }
    }

    private static @Nullable Field field(Class<?> owner, String name, Class<?> type) {
        Field field = ReflectionUtils.findField(owner, name, type);
        if (field != null && field.trySetAccessible()) {
            return field;
        }
        LoggerFactory.getLogger("io.delaywheel.pulsar.publish.PulsarPublisher")
                .warn(
                        "This Pulsar client has no {}.{}. Batches may take more of its memory, and a topic that"
                                + " refuses producers may be reported later. Use a client from 4.0 to 4.2.",
                        owner.getSimpleName(),
                        name);
        return null;
    }
}
