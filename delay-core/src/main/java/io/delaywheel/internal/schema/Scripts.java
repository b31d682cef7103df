package io.delaywheel.internal.schema;

import io.delaywheel.internal.jdbc.Dialect;
import java.util.Locale;

/** The two sets of scripts. Each has a Flyway history of its own, so that code which knows only the first bears the second. */
enum Scripts {
    /** Each raises the format, and so stops older code. */
    MIGRATIONS("delay_schema_history"),
    /** See {@link Addition}. */
    ADDITIONS("delay_addition_history");

    private final String history;

    Scripts(String history) {
        this.history = history;
    }

    String history() {
        return history;
    }

    /** Where the scripts for a database lie in the jar. */
    String folder(Dialect.Kind kind) {
        return ("io/delaywheel/" + name() + "/" + kind).toLowerCase(Locale.ROOT);
    }
}
