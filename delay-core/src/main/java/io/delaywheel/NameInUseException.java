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

    /** For two messages of one call that have the same name and differ. Neither is stored. */
    public NameInUseException(int earlier, int later, NameInUseException clash) {
        super(
                "The messages at index " + earlier + " and " + later
                        + " of this call have the same name and differ, so none is"
                        + " stored. Give each a name of its own, or set ifPending to KEEP or REPLACE.",
                clash);
        this.pendingId = clash.pendingId;
    }

    /** The message that holds the name. */
    public DelayId pendingId() {
        return DelayId.of(pendingId);
    }
}
