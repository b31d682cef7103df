package io.delaywheel.pulsar.internal.intake;

import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.client.impl.BatchMessageIdImpl;
import org.apache.pulsar.client.impl.ChunkMessageIdImpl;
import org.apache.pulsar.client.impl.MessageIdImpl;
import org.apache.pulsar.client.impl.MessageImpl;
import org.apache.pulsar.client.impl.TopicMessageImpl;
import org.apache.pulsar.client.impl.TypedMessageBuilderImpl;
import org.apache.pulsar.client.impl.schema.AutoConsumeSchema;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.jspecify.annotations.Nullable;

/** All that intake needs of Pulsar's client beyond its public API. No signature here names one of those classes. */
public final class ClientInsides {

    private ClientInsides() {}

    /** What a received entry says about itself, and a {@link Message} leaves out. */
    record Entry(
            OptionalLong deliverAtMs,
            boolean encrypted,
            boolean nullKey,
            @Nullable Chunk chunk) {}

    /** @param message the same for all chunks of one message of one producer and partition */
    record Chunk(String message, int number, int count, int wholeBytes) {}

    /**
     * Uses every member that this class needs, on a made-up message.
     *
     * @throws LinkageError if the client lacks one
     */
    @SuppressWarnings("NullAway") // a builder that sends nothing needs no producer
    public static void tryOut() {
        MessageMetadata chunk = new MessageMetadata()
                .setDeliverAtTime(1)
                .setUuid("")
                .setChunkId(0)
                .setNumChunksFromMsg(1)
                .setTotalChunkMsgSize(0);
        Message<byte[]> message = MessageImpl.create(chunk, ByteBuffer.allocate(0), Schema.BYTES, "");
        TypedMessageBuilder<byte[]> copy = new TypedMessageBuilderImpl<>(null, Schema.BYTES);
        copyMetadata(message, copy);
        forgetPacking(copy);
        forgetChunking(copy);
        entry(message);
        connection(message);
        anySchema();
        chunkedId(id(0, 0, 0, -1), id(0, 0, 0, 0));
    }

    static Entry entry(Message<?> message) {
        MessageMetadata metadata = unwrap(message).getMessageBuilder();
        return new Entry(
                metadata.hasDeliverAtTime() ? OptionalLong.of(metadata.getDeliverAtTime()) : OptionalLong.empty(),
                metadata.getEncryptionKeysCount() > 0,
                metadata.isNullPartitionKey(),
                metadata.hasChunkId()
                        ? new Chunk(
                                metadata.getUuid(),
                                metadata.getChunkId(),
                                metadata.getNumChunksFromMsg(),
                                metadata.getTotalChunkMsgSize())
                        : null);
    }

    /** The connection that the message came over, to be compared by identity. */
    static Object connection(Message<?> message) {
        return unwrap(message).getCnx();
    }

    /** What a consumer names to take a topic's messages whatever their schema. */
    static SchemaInfo anySchema() {
        return AutoConsumeSchema.SCHEMA_INFO;
    }

    /** Copies all but the properties, and what belongs to the first producer and topic. */
    static void copyMetadata(Message<?> original, TypedMessageBuilder<?> copy) {
        metadata(copy)
                .copyFrom(unwrap(original).getMessageBuilder())
                .clearProducerName()
                .clearPublishTime()
                .clearSequenceId()
                .clearHighestSequenceId()
                .clearSchemaVersion()
                .clearReplicatedFrom()
                .clearTxnidMostBits()
                .clearTxnidLeastBits()
                .clearProperties();
    }

    /** For a copy whose bytes are neither compressed nor a batch any more. */
    static void forgetPacking(TypedMessageBuilder<?> copy) {
        metadata(copy).clearCompression().clearUncompressedSize().clearNumMessagesInBatch();
    }

    /** For a copy whose chunks are joined. */
    static void forgetChunking(TypedMessageBuilder<?> copy) {
        metadata(copy).clearUuid().clearChunkId().clearNumChunksFromMsg().clearTotalChunkMsgSize();
    }

    /** The id of a message, with a negative batch index if it had its entry to itself. */
    public static MessageId id(long ledger, long entry, int partition, int batchIndex) {
        return batchIndex < 0
                ? new MessageIdImpl(ledger, entry, partition)
                : new BatchMessageIdImpl(ledger, entry, partition, batchIndex);
    }

    public static MessageId chunkedId(MessageId firstChunk, MessageId lastChunk) {
        return new ChunkMessageIdImpl((MessageIdImpl) firstChunk, (MessageIdImpl) lastChunk);
    }

    private static MessageMetadata metadata(TypedMessageBuilder<?> message) {
        return ((TypedMessageBuilderImpl<?>) message).getMetadataBuilder();
    }

    private static MessageImpl<?> unwrap(Message<?> message) {
        return (MessageImpl<?>) (message instanceof TopicMessageImpl<?> wrapper ? wrapper.getMessage() : message);
    }
}
