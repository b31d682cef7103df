package io.delaywheel.broker;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rule that an intake asks for, in its consumer's properties and in those that it creates the subscription with.
 *
 * @param since when that intake started; in a rolling change of settings the latest one wins
 */
record Wish(Rule rule, long since) {

    static final String RULE = "delaywheel.rule";
    static final String SINCE = "delaywheel.since";

    /** Null if the properties are not an intake's. */
    static @Nullable Wish in(@Nullable Map<String, String> properties) {
        String rule = properties == null ? null : properties.get(RULE);
        if (properties == null || rule == null) {
            return null;
        }
        try {
            return new Wish(Rule.parse(rule), Long.parseLong(properties.getOrDefault(SINCE, "0")));
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
