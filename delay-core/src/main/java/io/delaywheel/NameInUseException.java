package io.delaywheel;

import io.delaywheel.internal.Text;
import java.io.Serial;

/** A different message is pending under the name of a send. Nothing was stored, and the transaction is still usable. */
public final class NameInUseException extends IllegalStateException {

    @Serial
    private static final long serialVersionUID = 1L;

    private final String pendingId;

    /** @param difference the word for what differs, such as {@code "payload"} */
    public NameInUseException(String name, DelayId pendingId, String difference) {
        super("Message " + pendingId + " is pending under the name " + Text.quote(name) + " with another " + difference
                + ". Use another name, or set ifPending to KEEP or REPLACE.");
        this.pendingId = pendingId.toString();
    }

    /** The message that holds the name. */
    public DelayId pendingId() {
        return DelayId.of(pendingId);
    }
}
