package io.delaywheel.camel.internal.draft;

import io.delaywheel.IfPending;
import java.util.List;
import java.util.Set;

/**
 * The rules on which fields go together. They need no values, so an annotation or a handler is held to them at start-up.
 * Each method throws {@link IllegalArgumentException} for a broken rule.
 */
public final class DraftRules {

    /** The fields that give a rule. A message has one at most. */
    private static final List<DraftField<?>> RULES = List.of(DraftField.REPEAT, DraftField.CRON, DraftField.EVERY);

    private static final List<DraftField<?>> PARTS_OF_A_RULE =
            List.of(DraftField.ZONE, DraftField.UNTIL, DraftField.TIMES, DraftField.IF_MISSED);

    private DraftRules() {}

    /** Requires one due time, which is all that a reschedule reads. */
    static void requireDueTime(Set<DraftField<?>> given, DraftErrors errors) {
        refuse(!given.contains(DraftField.DELAY) && !given.contains(DraftField.AT), errors.noDueTime());
        refuseClashes(given, errors);
    }

    /** Requires one due time or one whole rule, and a name for a series. */
    public static void requireTiming(Set<DraftField<?>> given, DraftErrors errors) {
        if (!hasRule(given)) {
            PARTS_OF_A_RULE.forEach(part -> refuse(
                    given.contains(part), part.name() + " belongs to a series. Give cron or every, or leave it out."));
            requireDueTime(given, errors);
            return;
        }
        refuseClashes(given, errors);
        refuse(
                given.contains(DraftField.CRON) && !given.contains(DraftField.ZONE),
                "cron needs a zone, such as Europe/Paris or UTC; the server's is never assumed. Give zone.");
        refuse(
                given.contains(DraftField.REPEAT) && given.contains(DraftField.ZONE),
                "A Repeat has its own zone. Leave zone out.");
        refuse(
                given.contains(DraftField.EVERY) && !given.contains(DraftField.AT),
                "every needs a first time, which stays the same when the series is sent again. Give at.");
        refuse(
                !given.contains(DraftField.NAME),
                "A series needs a name, by which it is found and cancelled. Give name.");
        refuse(
                given.contains(DraftField.LONGEST_WAIT),
                "A series has no longestWait, since its rule gives its times. Leave it out.");
    }

    /** Refuses what no further field can mend. */
    public static void refuseClashes(Set<DraftField<?>> given, DraftErrors errors) {
        List<String> rules =
                RULES.stream().filter(given::contains).map(DraftField::name).toList();
        refuse(rules.size() > 1, "Both " + String.join(" and ", rules) + " are given. Give one rule.");
        for (String rule : rules) {
            refuse(
                    given.contains(DraftField.DELAY),
                    "Both " + rule + " and delay are given. A rule gives all of a series' times, so leave delay out.");
            refuse(
                    given.contains(DraftField.AT) && !given.contains(DraftField.EVERY),
                    "Both " + rule + " and at are given. A rule gives all of a series' times, so leave at out.");
        }
        refuse(given.contains(DraftField.DELAY) && given.contains(DraftField.AT), errors.twoDueTimes());
    }

    /**
     * Whether a draft's own fields keep a default out. Its own due time wins over a default one, and its own rule over both.
     * A default rule stays, so that a due time never turns a series into a single message unnoticed.
     */
    static boolean keepsOut(Set<DraftField<?>> own, DraftField<?> field) {
        boolean hasDueTime = own.contains(DraftField.DELAY) || own.contains(DraftField.AT);
        if (field.equals(DraftField.DELAY)) {
            return hasDueTime || hasRule(own);
        }
        if (field.equals(DraftField.AT)) {
            return hasDueTime || (hasRule(own) && !own.contains(DraftField.EVERY));
        }
        return field.equals(DraftField.ZONE) ? own.contains(DraftField.REPEAT) : RULES.contains(field) && hasRule(own);
    }

    private static boolean hasRule(Set<DraftField<?>> given) {
        return RULES.stream().anyMatch(given::contains);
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
