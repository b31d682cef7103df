package io.delaywheel.camel.internal.draft;

import io.delaywheel.Due;
import io.delaywheel.IfPending;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rules on which fields go together. They need no values, so an annotation or a handler is held to them at start-up.
 * Each method throws {@link IllegalArgumentException} for a broken rule.
 */
public final class DraftRules {

    private DraftRules() {}

    /** The one field among those given that says when the message is due. */
    public static DraftField<Due> requireDueTime(Set<DraftField<?>> given, DraftErrors errors) {
        DraftField<Due> due = dueTime(given, errors);
        if (due == null) {
            throw new IllegalArgumentException(errors.noDueTime());
        }
        return due;
    }

    /** As {@link #requireDueTime}, for a draft that may still get its due time. */
    static @Nullable DraftField<Due> dueTime(Set<DraftField<?>> given, DraftErrors errors) {
        DraftField<Due> found = null;
        for (DraftField<Due> field : DraftField.DUE_TIMES) {
            if (given.contains(field)) {
                refuse(found != null, errors.twoDueTimes());
                found = field;
            }
        }
        return found;
    }

    /**
     * Refuses fields with which every message would fail to build. It is for a way in that knows all of them ahead.
     *
     * @param deletes whether the payload is always null
     */
    public static void checkCombination(Set<DraftField<?>> given, IfPending ifPending, boolean deletes) {
        refuse(deletes && !given.contains(DraftField.KEY), "A null payload deletes a key. Give key.");
        refuse(ifPending != IfPending.KEEP_IF_EQUAL && !given.contains(DraftField.NAME), "ifPending needs a name.");
        refuse(
                given.contains(DraftField.LONGEST_WAIT) && ifPending != IfPending.REPLACE,
                "longestWait needs a name and ifPending = REPLACE.");
    }

    private static void refuse(boolean wrong, String error) {
        if (wrong) {
            throw new IllegalArgumentException(error);
        }
    }
}
