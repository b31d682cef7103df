package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.spi.Adoption.Position;
import java.util.Comparator;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;

/** The places of entries in their partition. */
final class Positions {
    static final Comparator<Position> ORDER =
            Comparator.comparingLong(Position::ledger).thenComparingLong(Position::entry);

    private Positions() {}

    static Position of(Message<?> message) {
        MessageIdAdv id = (MessageIdAdv) message.getMessageId();
        return new Position(id.getLedgerId(), id.getEntryId());
    }
}
