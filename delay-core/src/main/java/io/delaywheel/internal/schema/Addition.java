package io.delaywheel.internal.schema;

import io.delaywheel.internal.jdbc.Dialect;

/**
 * A migration that only adds tables, nullable columns or indexes, so that older code runs on beside it. The wheel works
 * without any of them, less the feature that each one serves.
 */
public enum Addition {
    INSTANCE_REVISION("V2__instance_revision.sql", "Recording the revision of each instance");

    private final String file;
    private final String feature;

    Addition(String file, String feature) {
        this.file = file;
        this.feature = feature;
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
