package io.delaywheel.internal.tables;

import com.fasterxml.uuid.Generators;
import com.fasterxml.uuid.NoArgGenerator;
import com.fasterxml.uuid.UUIDClock;
import io.delaywheel.internal.Text;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Row ids: version 7 UUIDs, which rise strictly within one JVM and so break ties in the order of scheduling. */
public final class Ids {

    /** Sorts before every id. */
    public static final UUID ZERO = new UUID(0, 0);

    private static final Pattern CANONICAL = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final NoArgGenerator GENERATOR = Generators.timeBasedEpochGenerator(null, new ForwardClock());

    private Ids() {}

    /** The generator reads its clock outside its own lock, which would let a slow thread take it backward. */
    public static synchronized UUID next() {
        return GENERATOR.generate();
    }

    /** Sorts before the ids that were made at a time or later, by their maker's clock. */
    public static UUID before(long epochMs) {
        return new UUID(epochMs << 16, 0);
    }

    public static Optional<UUID> parse(String text) {
        return CANONICAL.matcher(text).matches() ? Optional.of(UUID.fromString(text)) : Optional.empty();
    }

    /** The id after which a page starts. */
    public static UUID ofCursor(@Nullable String cursor) {
        return cursor == null
                ? ZERO
                : parse(cursor)
                        .orElseThrow(() -> new IllegalArgumentException(Text.quote(cursor)
                                + " is not a cursor. Pass next() of the page before, or null for the first page."));
    }

    private static final class ForwardClock extends UUIDClock {
        private long latestMs;

        @Override
        public long currentTimeMillis() {
            latestMs = Math.max(latestMs, System.currentTimeMillis());
            return latestMs;
        }
    }
}
