package io.delaywheel.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.internal.jdbc.Dialect;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.springframework.core.io.ClassPathResource;

/** The two sets of scripts. Each has a Flyway history of its own, so that code which knows only the first bears the second. */
enum Scripts {
    /** Each raises the format, and so stops older code. */
    MIGRATIONS("delay_schema_history", 10),
    /** See {@link Addition}. */
    ADDITIONS("delay_addition_history", 3);

    private final String history;
    private final int mostFailures;

    Scripts(String history, int mostFailures) {
        this.history = history;
        this.mostFailures = mostFailures;
    }

    /** After how many failed statements a start gives them up. Starts that race each other cause one or two. */
    int mostFailures() {
        return mostFailures;
    }

    /** The text of a script in the jar. */
    static String text(String script) {
        try {
            return new ClassPathResource(script, Scripts.class.getClassLoader()).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String history() {
        return history;
    }

    /** Where the scripts for a database lie in the jar. */
    String folder(Dialect.Kind kind) {
        return ("io/delaywheel/" + name() + "/" + kind).toLowerCase(Locale.ROOT);
    }
}
