package io.delaywheel.internal.schema;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.Dialect;
import java.sql.Statement;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.flywaydb.core.api.output.MigrateResult;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates and upgrades the tables with a Flyway of our own, which shares nothing with the host's. */
final class Migrations {

    private static final Logger log = LoggerFactory.getLogger(Migrations.class);

    /** Flyway's lock lives on its history table, so first starts can trip over each other until that table stands. */
    private static final int ATTEMPTS = 5;

    private static final long PAUSE_MS = 200;

    private Migrations() {}

    /**
     * Applies the scripts that the history lacks, and finishes one that an earlier start left half done.
     *
     * @return the version that the history showed before, or null if it had none
     * @throws SchemaVersionException if the database user lacks a right
     */
    static @Nullable String apply(Database database, Scripts scripts) {
        Flyway flyway = configure(database, scripts).load();
        for (int attempt = 1; ; attempt++) {
            try {
                MigrateResult result = database.connections().apart(flyway::migrate);
                return result.initialSchemaVersion;
            } catch (FlywayException | ScriptStatements.QuietFailure e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
                log.debug("The migration is tried again", e);
                if (e instanceof FlywayValidateException) {
                    // Flyway's own repair would also rewrite the checksums, and so hide a script that was edited.
                    forget(database, scripts, "NOT `success`");
                } else {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(
                            ThreadLocalRandom.current().nextLong(PAUSE_MS, 2 * PAUSE_MS)));
                }
            }
        }
    }

    private static FluentConfiguration configure(Database database, Scripts scripts) {
        Dialect.Kind kind = database.dialect().kind();
        AtomicInteger failures = new AtomicInteger();
        FluentConfiguration configuration = Flyway.configure(
                        FlywayIsolation.withoutCallbacks(Migrations.class.getClassLoader()))
                .dataSource(FlywayIsolation.wrap(
                        database.connections().dataSource(),
                        connection -> new ScriptStatements(connection, kind, scripts, failures)))
                .locations("classpath:" + scripts.folder(kind))
                .failOnMissingLocations(true)
                .table(scripts.history())
                .placeholderReplacement(false)
                .baselineOnMigrate(true)
                .baselineVersion("0");
        String schema = database.schema();
        return schema == null ? configuration : configuration.schemas(usable(schema));
    }

    /** As {@link #apply}, also for the scripts that the history records. A restore of the tables may have outdated it. */
    static void applyAgain(Database database, Scripts scripts) {
        forget(database, scripts, "`type` = 'SQL'");
        apply(database, scripts);
    }

    /** @param condition with its columns in backticks */
    private static void forget(Database database, Scripts scripts, String condition) {
        database.alone(session -> session.jdbc("forget migrations", connection -> {
            String quote = connection.getMetaData().getIdentifierQuoteString();
            String schema = database.schema();
            try (Statement statement = connection.createStatement()) {
                return statement.executeUpdate("DELETE FROM " + (schema == null ? "" : quote + schema + quote + ".")
                        + quote + scripts.history() + quote + " WHERE " + condition.replace("`", quote));
            }
        }));
    }

    /** Flyway puts the name between quotes as it is. */
    private static String usable(String schema) {
        if (schema.contains("\"") || schema.contains("`")) {
            throw new IllegalArgumentException("The setting schema is " + Text.quote(schema) + ", and Flyway cannot"
                    + " migrate a schema with a quote in its name. Apply the scripts by hand, and switch migrate off.");
        }
        return schema;
    }
}
