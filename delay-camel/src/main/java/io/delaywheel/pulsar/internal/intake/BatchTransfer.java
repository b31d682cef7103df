package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.IfPending;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.pulsar.internal.payload.DeliverAt;
import io.delaywheel.pulsar.internal.payload.PayloadSchemas;
import io.delaywheel.pulsar.internal.payload.ReceivedMessages;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.Adoption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;

/** Moves one consumer's messages out of their topic. Each is acknowledged only when it is safe somewhere else. */
final class BatchTransfer {

    private final Consumer<byte[]> consumer;
    private final OpaqueSchema schemas;
    private final IntakeTopic source;
    private final Adopter adopter;
    private final NativeDelayForwarder forwarder;
    private final StateReporter reporter;
    private @Nullable SchemaInfo lastInfo;
    private @Nullable PayloadSchema lastSchema;

    BatchTransfer(
            Consumer<byte[]> consumer,
            OpaqueSchema schemas,
            IntakeTopic source,
            Adopter adopter,
            NativeDelayForwarder forwarder,
            StateReporter reporter) {
        this.consumer = consumer;
        this.schemas = schemas;
        this.source = source;
        this.adopter = adopter;
        this.forwarder = forwarder;
        this.reporter = reporter;
    }

    void run(IntakeBatch batch) throws PulsarClientException, InterruptedException {
        for (Map.Entry<String, List<Message<byte[]>>> partition : batch.toStore.entrySet()) {
            store(partition.getKey(), partition.getValue(), batch);
        }
        for (List<Message<byte[]>> parts : batch.toForward) {
            forward(parts, batch);
        }
        batch.faults.forEach((partition, reason) -> reporter.partitionIs(partition, IntakeState.FAILING, reason));
    }

    /** Halves a batch that the wheel refuses, until the messages at fault stand alone. */
    private void store(String partition, List<Message<byte[]>> messages, IntakeBatch batch)
            throws PulsarClientException, InterruptedException {
        int stored;
        try {
            Destination to = source.destination(partition);
            List<Adoption> adoptions = new ArrayList<>(messages.size());
            for (Message<byte[]> message : messages) {
                adoptions.add(adoption(message, to));
            }
            stored = adopter.adopt(partition, adoptions);
        } catch (DuplicateKeyException | PulsarClientException.TimeoutException e) {
            // Another instance is storing the same messages, or the broker is away. That is no fault of theirs.
            throw e;
        } catch (IllegalArgumentException | DataIntegrityViolationException | PulsarClientException e) {
            if (messages.size() == 1) {
                batch.toForward.add(messages);
            } else {
                store(partition, messages.subList(0, messages.size() / 2), batch);
                store(partition, messages.subList(messages.size() / 2, messages.size()), batch);
            }
            return;
        }
        reporter.stored(stored, messages.size() - stored);
        acknowledge(messages);
    }

    private Adoption adoption(Message<byte[]> message, Destination to)
            throws PulsarClientException, InterruptedException {
        // An undelayed message is due since it was sent, or a later one with a short delay could pass it in a backlog.
        long deliverAtMs = ClientInsides.entry(message).deliverAtMs().orElse(DeliverAt.UNDELAYED_MS);
        Due due = Due.at(
                Instant.ofEpochMilli(deliverAtMs == DeliverAt.UNDELAYED_MS ? message.getPublishTime() : deliverAtMs));
        Payload payload = new Payload(message.getData(), schemaOf(message));
        return new Adoption(
                DelayId.of(message.getMessageId().toString()),
                Positions.of(message),
                new DelayedMessage(
                        to,
                        due,
                        payload,
                        ReceivedMessages.metadata(message),
                        null,
                        null,
                        IfPending.KEEP_IF_EQUAL,
                        null,
                        null,
                        null,
                        null));
    }

    @SuppressWarnings("ReferenceEquality") // the client caches each version's SchemaInfo
    private @Nullable PayloadSchema schemaOf(Message<byte[]> message)
            throws PulsarClientException, InterruptedException {
        SchemaInfo info = schemas.writtenWith(message);
        if (info != lastInfo) {
            lastSchema = PayloadSchemas.of(info);
            lastInfo = info;
        }
        return lastSchema;
    }

    private void forward(List<Message<byte[]>> parts, IntakeBatch batch)
            throws PulsarClientException, InterruptedException {
        Message<byte[]> first = parts.get(0);
        Destination to = source.destination(first.getTopicName());
        try {
            forwarder.forward(parts, to, schemas.writtenWith(first));
        } catch (PulsarClientException.TimeoutException e) {
            throw e;
        } catch (PulsarClientException | IllegalArgumentException e) {
            batch.leave(first, "can be neither stored nor passed on to " + to + ": " + Text.reason(e));
            return;
        }
        reporter.forwarded();
        acknowledge(parts);
    }

    /** One by one: a cumulative acknowledgement would cover entries that were left in the topic. */
    private void acknowledge(List<Message<byte[]>> messages) throws PulsarClientException {
        consumer.acknowledge(messages.stream().map(Message::getMessageId).toList());
    }
}
