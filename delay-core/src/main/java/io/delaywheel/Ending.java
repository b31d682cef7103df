package io.delaywheel;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How one message ended. It holds no payload and no properties.
 *
 * @param key the message's key, cut after {@link Limits#MAX_LABEL_LENGTH} characters
 * @param at when it ended, by the database's clock; for a delivery, when the broker acknowledged it
 * @param attempted whether a publish had been attempted before. Consumers may then have got it whatever its fate, and a
 *     delivered one twice.
 * @param brokerId the text of the broker's message id. It is null unless the message was delivered, and where the broker
 *     has recognised a repeat and dropped it.
 * @param operator who ended it, if that happened within {@link Operator#act}
 */
public record Ending(
        DelayId id,
        @Nullable String name,
        @Nullable String tag,
        Destination to,
        @Nullable String key,
        Instant due,
        Fate fate,
        Instant at,
        boolean attempted,
        @Nullable String brokerId,
        @Nullable String operator) {}
