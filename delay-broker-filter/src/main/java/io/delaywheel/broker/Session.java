package io.delaywheel.broker;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.apache.bookkeeper.mledger.Entry;
import org.apache.bookkeeper.mledger.Position;
import org.apache.bookkeeper.mledger.PositionFactory;
import org.apache.bookkeeper.mledger.impl.EntryImpl;
import org.apache.pulsar.broker.service.Consumer;
import org.apache.pulsar.broker.service.EntryBatchSizes;
import org.apache.pulsar.broker.service.RedeliveryTrackerDisabled;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.apache.pulsar.common.protocol.Commands;
import org.jspecify.annotations.Nullable;

/**
 * One connected intake, and the notices that it is sent.
 *
 * <p>A notice is a message that is written to the consumer's connection and never to the topic. It travels ahead of the
 * entries that it vouches for, and has a ledger id that no producer's message can have. So intake knows of each entry
 * whether a filter chose it, with no admin rights and even when the topic moves between brokers.
 */
final class Session {

    private static final long NOTICE_LEDGER = Long.MAX_VALUE;

    private final Consumer consumer;
    private final Wish wish;
    private Position vouched = PositionFactory.EARLIEST;
    private @Nullable Status told;
    private long notices;

    /**
     * Constants of intake's {@code IntakeState}. A released intake fails on a name that it does not know and skips a
     * property that it does not know, so anything new goes into a new property of the notice.
     */
    enum State {
        ACTIVE,
        REFUSED,
        RELEASING,
        RELEASED
    }

    /** @param durable the position up to which the intake subscription's acknowledgements are stored */
    record Status(State state, String reason, Position durable) {}

    Session(Consumer consumer, Wish wish) {
        this.consumer = consumer;
        this.wish = wish;
    }

    Wish wish() {
        return wish;
    }

    boolean hasVouchedFor(Position entry) {
        return entry.compareTo(vouched) <= 0;
    }

    /** Says that every entry up to a position that follows on this connection has passed the filter. */
    void vouch(Position upTo, Status status) {
        send(status, upTo);
        vouched = upTo;
    }

    /** Sends the status if it is news. A consumer without permits is not ready, or not keeping up. */
    void tell(Status status) {
        if (!status.equals(told) && consumer.getAvailablePermits() > 0) {
            send(status, vouched);
        }
    }

    private void send(Status status, Position upTo) {
        MessageMetadata metadata = new MessageMetadata()
                .setProducerName("delaywheel-filter")
                .setSequenceId(notices)
                .setPublishTime(System.currentTimeMillis());
        metadata.addProperty().setKey("state").setValue(status.state().name());
        metadata.addProperty().setKey("reason").setValue(status.reason());
        metadata.addProperty().setKey("durable").setValue(text(status.durable()));
        metadata.addProperty().setKey("vouched").setValue(text(upTo));
        ByteBuf frame =
                Commands.serializeMetadataAndPayload(Commands.ChecksumType.Crc32c, metadata, Unpooled.EMPTY_BUFFER);
        Entry notice = EntryImpl.create(NOTICE_LEDGER, notices++, frame);
        frame.release();
        EntryBatchSizes sizes = EntryBatchSizes.get(1);
        sizes.setBatchSize(0, 1);
        var unused = consumer.sendMessages(
                List.of(notice),
                sizes,
                null,
                1,
                notice.getLength(),
                0,
                RedeliveryTrackerDisabled.REDELIVERY_TRACKER_DISABLED);
        told = status;
    }

    private static String text(Position position) {
        return position.getLedgerId() + ":" + position.getEntryId();
    }
}
