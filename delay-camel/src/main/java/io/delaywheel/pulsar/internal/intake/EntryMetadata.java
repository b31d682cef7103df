package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.spi.Adoption.Position;
import java.util.Comparator;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.impl.MessageImpl;
import org.apache.pulsar.client.impl.TopicMessageImpl;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/** Reads what Pulsar's public {@link Message} leaves out. */
final class EntryMetadata {

    static final Comparator<Position> ORDER =
            Comparator.comparingLong(Position::ledger).thenComparingLong(Position::entry);

    private EntryMetadata() {}

    static Position position(Message<?> message) {
        MessageIdAdv id = (MessageIdAdv) message.getMessageId();
        return new Position(id.getLedgerId(), id.getEntryId());
    }

    static MessageMetadata metadata(Message<?> message) {
        return unwrap(message).getMessageBuilder();
    }

    /** The connection that the message came over, to be compared by identity. */
    static Object connection(Message<?> message) {
        return unwrap(message).getCnx();
    }

    private static MessageImpl<?> unwrap(Message<?> message) {
        return (MessageImpl<?>) (message instanceof TopicMessageImpl<?> wrapper ? wrapper.getMessage() : message);
    }
}
