package io.delaywheel.internal.schema;

import io.delaywheel.internal.jdbc.Dialect;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A migration that only adds tables, nullable columns or indexes, so that older code runs on beside it. The wheel works
 * without any of them, less the feature that each one serves.
 */
public enum Addition {
    INSTANCE_REVISION("V2__instance_revision.sql", "Recording the revision of each instance", Dialect.Kind.values()),
    ARRIVAL_COLUMN("V3__arrival_column.sql", "Recording the arrival of each pointer", Dialect.Kind.POSTGRESQL),
    ARRIVAL_INDEX("V4__arrival_index.sql", "Polling for new pointers alone", Dialect.Kind.POSTGRESQL),
    SERIES("V5__series.sql", "Sending a series", Dialect.Kind.values()),
    HISTORY("V6__history.sql", "History", Dialect.Kind.values()),
    OPERATORS("V7__operators.sql", "Support for bulk work and for shared outage reasons", Dialect.Kind.values()),
    CHECKPOINT("V8__checkpoint.sql", "Listening with a checkpoint", Dialect.Kind.values());

    private final String file;
    private final String feature;

    @SuppressWarnings("ImmutableEnumChecker") // it is unmodifiable
    private final Set<Dialect.Kind> kinds;

    Addition(String file, String feature, Dialect.Kind... kinds) {
        this.file = file;
        this.feature = feature;
        this.kinds = Set.of(kinds);
    }

    /** Those that a kind of database has a use for, in the order of their scripts. */
    static List<Addition> of(Dialect.Kind kind) {
        return Stream.of(values()).filter(one -> one.kinds.contains(kind)).toList();
    }

    /** Where its script lies in the jar. */
    String script(Dialect.Kind kind) {
        return Scripts.ADDITIONS.folder(kind) + "/" + file;
    }

    /** What users do without while it is missing, as the start of a sentence. */
    String feature() {
        return feature;
    }
}
