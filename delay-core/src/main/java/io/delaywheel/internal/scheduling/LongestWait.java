package io.delaywheel.internal.scheduling;

import io.delaywheel.DelayedMessage;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Names;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.dao.DuplicateKeyException;

/**
 * Ends a debounce. A claim steps over locked rows, so a name that open transactions replace without a break would never
 * leave, however overdue. Once the longest wait is over, a send therefore replaces nothing. It moves the holder of
 * the name to a name with a prefix, where no send touches it, and starts a new wait.
 *
 * <p>That message stays an ordinary pending one, so every version of the library delivers and expires it. A cancel
 * by name in a version without this class does not find it.
 */
final class LongestWait {

    private LongestWait() {}

    static boolean isOver(MessageRow holder, DelayedMessage next, long nowMs) {
        Duration longest = next.longestWait();
        return longest != null && holder.dueMs() <= nowMs && holder.scheduledMs() + longest.toMillis() <= nowMs;
    }

    /**
     * Takes the name from its locked, pending holder, and tells whether it did. It does not while the destination is
     * paused or the message before is still waiting, so that an outage collects no more than two for a name.
     */
    static boolean letLeave(Session session, MessageRow holder, String name) {
        String leaving = Names.leaving(name);
        Optional<MessageRow> before = Lookups.holder(session, leaving);
        if (before.filter(MessageRow::isPending).isPresent()
                || Flows.read(session, holder.destination()).paused()) {
            return false;
        }
        before.ifPresent(row -> Messages.set(session, "name_slot = id", List.of(row.id())));
        NameLocking.of(session).shieldName(session, leaving);
        try {
            session.update("UPDATE delay_message SET name = ? WHERE id = ?", leaving, holder.id());
            return true;
        } catch (DuplicateKeyException newerThanTheSnapshot) {
            return false;
        }
    }
}
