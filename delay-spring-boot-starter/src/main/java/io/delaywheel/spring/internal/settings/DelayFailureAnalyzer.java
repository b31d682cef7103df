package io.delaywheel.spring.internal.settings;

import io.delaywheel.SchemaVersionException;
import io.delaywheel.UnsupportedDatabaseException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;

/** Explains a start that failed on our account, in place of a stack trace. */
final class DelayFailureAnalyzer implements FailureAnalyzer {

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof DelaySetupException setup) {
                return new FailureAnalysis(setup.problem(), setup.fix(), cause);
            }
            if (cause instanceof UnsupportedDatabaseException) {
                return new FailureAnalysis(
                        cause.getMessage(),
                        "Point spring.datasource.url at such a database, or declare a second DataSource and mark it"
                                + " with @DelayDataSource.",
                        cause);
            }
            if (cause instanceof SchemaVersionException) {
                return new FailureAnalysis(
                        cause.getMessage(),
                        "If these are not the tables that you meant, check spring.datasource.url and delay.schema."
                                + " The setting delay.migrate decides whether the tables are created and upgraded.",
                        cause);
            }
        }
        return null;
    }
}
