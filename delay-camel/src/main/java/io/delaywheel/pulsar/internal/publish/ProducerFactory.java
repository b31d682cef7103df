package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.CallbackQueue;
import io.delaywheel.pulsar.internal.presence.BrokerPresence;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.pulsar.publish.ProducerCustomizer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.pulsar.client.api.BatcherBuilder;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Builds the producers of one destination, and refuses settings that would break a promise.
 *
 * @param executor where the customizer may run
 * @param callbacks where interceptors hear of acknowledgements; asked only if there is one
 */
public record ProducerFactory(
        Supplier<PulsarClient> client,
        Destination to,
        DestinationSettings settings,
        ProducerCustomizer customizer,
        Executor executor,
        Supplier<CallbackQueue> callbacks) {

    /** Batches are flushed by hand. This is how often keyless messages change partition. */
    private static final int BATCH_DELAY_MS = 20;

    /** With the defaults, this lets the client's own time-out of 30 s come first, which knows more of the cause. */
    private static final Duration ANSWER_MARGIN = Duration.ofSeconds(5);

    private static final Duration LONGEST_ANSWER_WAIT = Duration.ofSeconds(45);

    /** Long enough for a topic that moves to another broker. */
    private static final long WITHHELD_SECONDS = 10;

    /** A producer for the whole topic. */
    CompletableFuture<MessageSender> forTopic(@Nullable PayloadSchema schema) {
        BrokerPresence.require(client.get());
        return open(schema, builder -> builder);
    }

    /** A named producer for one partition. */
    CompletableFuture<MessageSender> forStream(String partition, String name, @Nullable PayloadSchema schema) {
        return open(schema, builder -> builder.topic(partition).producerName(name));
    }

    /** The topic's partitions, or the topic itself if it has none. */
    CompletableFuture<List<String>> partitions() {
        return Deadlines.within(
                answerWait(),
                client.get().getPartitionsForTopic(to.topic(), false),
                () -> "The broker did not list the topic's partitions in "
                        + answerWait().toSeconds() + " s");
    }

    /** Where the schema is refused, the producer takes the topic's own, and only such messages are turned down. */
    private CompletableFuture<MessageSender> open(
            @Nullable PayloadSchema schema, UnaryOperator<ProducerBuilder<byte[]>> finish) {
        Supplier<CompletableFuture<MessageSender>> withTopicsSchema =
                () -> create(Schema.AUTO_PRODUCE_BYTES(), finish, Set.of());
        Schema<byte[]> stored;
        try {
            stored = StoredSchema.of(schema);
        } catch (RuntimeException reportedBySend) {
            return withTopicsSchema.get();
        }
        return create(stored, finish, Set.of(Optional.ofNullable(schema)))
                .exceptionallyComposeAsync(
                        error -> PublishFailures.isBadSchema(error)
                                ? withTopicsSchema.get()
                                : CompletableFuture.failedFuture(error),
                        executor);
    }

    /** The deadline covers the look-ups of partitions, broker and schema. A producer that opens after it is closed. */
    private CompletableFuture<MessageSender> create(
            Schema<byte[]> schema,
            UnaryOperator<ProducerBuilder<byte[]>> finish,
            Set<Optional<PayloadSchema>> accepted) {
        CompletableFuture<MessageSender> opening = finish.apply(builder(schema))
                .createAsync()
                .thenApply(producer -> new MessageSender(producer, settings, accepted));
        return Deadlines.within(answerWait(), unlessWithheld(opening), this::notOpened)
                .whenComplete((sender, error) -> {
                    if (error != null) {
                        opening.thenCompose(MessageSender::close).exceptionally(neverOpened -> null);
                    }
                });
    }

    /**
     * The client keeps a refusal for a full backlog to itself, and tries again for over a minute. All that shows from
     * outside is a broker that answers other requests and opens no producer.
     */
    private <T> CompletableFuture<T> unlessWithheld(CompletableFuture<T> opening) {
        CompletableFuture<T> result = opening.copy();
        var unused = opening.handle((producer, error) -> true)
                .completeOnTimeout(false, WITHHELD_SECONDS, TimeUnit.SECONDS)
                .thenCompose(ended -> ended ? CompletableFuture.completedFuture(false) : answersPromptly())
                .thenAccept(withheld -> {
                    if (withheld) {
                        result.completeExceptionally(
                                new TimeoutException(
                                        "The broker answers, but has opened no producer in " + WITHHELD_SECONDS
                                                + " s. The topic is over its backlog quota, or its own broker is slow or away. The Pulsar client's log has the broker's reason."));
                    }
                });
        return result;
    }

    private CompletableFuture<Boolean> answersPromptly() {
        return client.get()
                .getPartitionsForTopic(to.topic(), false)
                .thenApply(partitions -> true)
                .completeOnTimeout(false, 1, TimeUnit.SECONDS);
    }

    private Duration answerWait() {
        return Collections.min(List.of(settings.sendTimeout().plus(ANSWER_MARGIN), LONGEST_ANSWER_WAIT));
    }

    private String notOpened() {
        return "The broker opened no producer in " + answerWait().toSeconds() + " s. It is out of reach or holds up the"
                + " connection, or the topic is over its backlog quota. The Pulsar client's log says which.";
    }

    /** Throws {@link IllegalArgumentException} if the customizer breaks a promise. */
    public void validate() {
        builder(Schema.BYTES);
    }

    /** Batches by key keep Key_Shared correct, but not the order of sequence ids, which exactly-once mode needs. */
    private BatcherBuilder batcher() {
        return settings.exactlyOnce() || settings.batchAcrossKeys() ? BatcherBuilder.DEFAULT : BatcherBuilder.KEY_BASED;
    }

    private ProducerBuilder<byte[]> builder(Schema<byte[]> schema) {
        BatcherBuilder batcher = batcher();
        ProducerBuilder<byte[]> builder = client.get()
                .newProducer(schema)
                .topic(to.topic())
                .compressionType(settings.compression())
                .hashingScheme(settings.hashingScheme())
                .sendTimeout((int) settings.sendTimeout().toMillis(), TimeUnit.MILLISECONDS)
                .batchingMaxPublishDelay(BATCH_DELAY_MS, TimeUnit.MILLISECONDS)
                .roundRobinRouterBatchingPartitionSwitchFrequency(1)
                .maxPendingMessages(0)
                .blockIfQueueFull(false);
        CustomizedBuilder customized =
                new CustomizedBuilder(builder, interceptor -> new GuardedInterceptor(interceptor, callbacks.get()));
        customizer.customize(to, customized.view());
        check(customized, batcher);
        // Last, since a loadConf puts the default back.
        return builder.batcherBuilder(batcher);
    }

    private void check(CustomizedBuilder given, BatcherBuilder batcher) {
        refuse(given.differs("topic", to.topic()), "topic", "messages would go elsewhere");
        refuse(
                given.differs("producerName", null),
                "producerName",
                "instances would clash, and deduplication would drop messages");
        refuse(given.differs("initialSequenceId", null), "initialSequenceId", "deduplication would drop messages");
        refuse(
                given.differs("accessMode", ProducerAccessMode.Shared),
                "accessMode",
                "it would lock other instances out");
        refuse(
                given.differs("blockIfQueueFull", false),
                "blockIfQueueFull",
                "a slow destination would delay the others");
        refuse(given.hasNoSendTimeout(), "sendTimeout(0)", "a lost publish would never be repeated");
        refuse(
                given.differs("enableMultiSchema", true),
                "enableMultiSchema(false)",
                "messages would lose their schema");
        refuse(
                given.differs("enableLazyStartPartitionedProducers", false),
                "enableLazyStartPartitionedProducers",
                "a dead partition would look reachable");
        boolean batches = !given.differs("enableBatching", true);
        refuse(
                batches && given.differs("batcherBuilder", batcher),
                "batcherBuilder",
                "keys would be mixed or reordered");
        if (settings.exactlyOnce()) {
            refuse(
                    given.differs("messageRouter", null),
                    "messageRouter",
                    "exactly-once mode picks the partition itself");
            refuse(
                    given.differs("hashingScheme", settings.hashingScheme()),
                    "hashingScheme",
                    "exactly-once mode takes it from the destination's settings");
            refuse(
                    given.differs("enableChunking", false),
                    "enableChunking",
                    "a replay of some chunks cannot be deduplicated");
        }
    }

    private void refuse(boolean broken, String setting, String reason) {
        if (broken) {
            throw new IllegalArgumentException("The producer setting " + setting + " is refused for " + to + ": "
                    + reason + ". Remove it from the ProducerCustomizer.");
        }
    }
}
