package io.delaywheel.pulsar;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a listener or a table is doing.
 *
 * @param topic the full name
 * @param checkpoint the name of a listener's checkpoint, if it has one
 * @param age the time since its last successful freshness check began; null if there was none, or it stands by
 * @param failingKeys how many keys wait to be tried again, because the handler threw
 * @param undecodableKeys how many keys have a latest value that does not decode; a listener counts up to 10,000
 * @param fault why it is {@link State#FAILING}; otherwise null
 */
public record CompactedStatus(
        String topic,
        @Nullable String checkpoint,
        State state,
        @Nullable Duration age,
        int failingKeys,
        int undecodableKeys,
        @Nullable String fault) {

    /** What it is doing. */
    public enum State {
        /** It reads the keys that were live at its start. */
        CATCHING_UP,
        /** It has caught up, and follows the changes. */
        FOLLOWING,
        /** Another instance runs its checkpoint. */
        STANDING_BY,
        /** Its last try to read has failed. It keeps trying. */
        FAILING
    }
}
