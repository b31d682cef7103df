package io.delaywheel;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a listing.
 *
 * @param next the cursor that asks for the following part, or null after the last
 */
public record Page(List<StoredMessage> messages, @Nullable String next) {

    public Page {
        messages = List.copyOf(messages);
    }
}
