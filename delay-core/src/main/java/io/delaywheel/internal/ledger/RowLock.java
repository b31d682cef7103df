package io.delaywheel.internal.ledger;

import io.delaywheel.StoredMessage;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.UnreadableRowException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a claim and a settlement check under the lock of a message's row. */
record RowLock(UUID id, @Nullable String address, int version, int stateCode) {

    static RowLock expected(Entry entry, int version, StoredMessage.State state) {
        return new RowLock(entry.id(), entry.rowAddress(), version, MessageRow.codeOf(state));
    }

    boolean isParked() {
        return MessageRow.stateOf(stateCode) == StoredMessage.State.PARKED;
    }

    /** @throws UnreadableRowException if the code stands for no state */
    void checkState() {
        if (!MessageRow.isState(stateCode)) {
            throw new UnreadableRowException(
                    "Row " + id + " in delay_message had the unknown state " + stateCode
                            + ". Retry the message to send it, or discard it.",
                    null);
        }
    }
}
