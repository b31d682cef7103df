package io.delaywheel;

import io.delaywheel.internal.Checks;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Inspection#search} looks for. A message has to match every part that is not null.
 *
 * @param dueFrom the earliest due time
 * @param dueBefore the first due time that is too late
 */
public record MessageQuery(
        @Nullable DelayId id,
        @Nullable String name,
        @Nullable String tag,
        @Nullable Destination to,
        @Nullable Instant dueFrom,
        @Nullable Instant dueBefore) {

    /** Matches every message. */
    public static final MessageQuery ALL = new MessageQuery(null, null, null, null, null, null);

    /** @throws IllegalArgumentException if a name or tag is out of its limits, or the range is empty */
    public MessageQuery {
        if (name != null) {
            Checks.label("name", name);
        }
        if (tag != null) {
            Checks.label("tag", tag);
        }
        if (dueFrom != null && dueBefore != null && !dueFrom.isBefore(dueBefore)) {
            throw new IllegalArgumentException("The due range starts at " + dueFrom + " and ends at " + dueBefore
                    + ". Give an end that is after the start.");
        }
    }

    /** This query, narrowed to an id. */
    public MessageQuery withId(DelayId id) {
        return new MessageQuery(id, name, tag, to, dueFrom, dueBefore);
    }

    /** This query, narrowed to a name. */
    public MessageQuery withName(String name) {
        return new MessageQuery(id, name, tag, to, dueFrom, dueBefore);
    }

    /** This query, narrowed to a tag. */
    public MessageQuery withTag(String tag) {
        return new MessageQuery(id, name, tag, to, dueFrom, dueBefore);
    }

    /** This query, narrowed to a destination. */
    public MessageQuery withTo(Destination to) {
        return new MessageQuery(id, name, tag, to, dueFrom, dueBefore);
    }

    /** This query, narrowed to a range of due times. */
    public MessageQuery withDue(@Nullable Instant dueFrom, @Nullable Instant dueBefore) {
        return new MessageQuery(id, name, tag, to, dueFrom, dueBefore);
    }

    /** Whether a message matches. */
    public boolean matches(StoredMessage message) {
        return (id == null || id.equals(message.id()))
                && (name == null || name.equals(message.name()))
                && (tag == null || tag.equals(message.tag()))
                && (to == null || to.equals(message.to()))
                && (dueFrom == null || !message.due().isBefore(dueFrom))
                && (dueBefore == null || message.due().isBefore(dueBefore));
    }
}
