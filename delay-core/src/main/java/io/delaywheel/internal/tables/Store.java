package io.delaywheel.internal.tables;

import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.DatabaseClock;
import io.delaywheel.internal.schema.Migrations;
import io.delaywheel.EngineSettings;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.internal.Text;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.DeliveryListener;
import java.time.Clock;
import java.util.UUID;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.BadSqlGrammarException;

/**
 * An opened wheel.
 *
 * @param wheelId the random id that the first migration gave to this wheel
 */
public record Store(
        Database database, DatabaseClock clock, Catalog catalog, EngineSettings settings, UUID wheelId, int shards) {

    /** The highest migration that this code knows, which each migration also writes into {@code delay_wheel}. */
    private static final int FORMAT = 1;

    /**
     * Migrates or checks the tables.
     *
     * @param clock a clock that tests use in place of the database's
     */
    public static Store open(DataSource dataSource, EngineSettings settings, @Nullable Clock clock) {
        Database database = Database.of(dataSource, settings);
        if (settings.migrate()) {
            Migrations.apply(database);
        }
        DatabaseClock databaseClock = new DatabaseClock(clock);
        try {
            return database.alone(session -> {
                databaseClock.read(session);
                return session.first("SELECT format, id, shards FROM delay_wheel", row -> {
                            checkFormat(row.nextInt());
                            return new Store(
                                    database, databaseClock, new Catalog(), settings, row.nextId(), row.nextInt());
                        })
                        .orElseThrow(
                                () -> new SchemaVersionException(
                                        "The table delay_wheel is empty. Its row and those of"
                                                + " delay_lease come from the first migration: restore them, and leave both tables out of clean-ups."));
            });
        } catch (BadSqlGrammarException e) {
            throw new SchemaVersionException(
                    "The delay tables cannot be read (" + Text.reason(e)
                            + "). Switch migrate on, or apply the scripts under io/delaywheel/migrations and grant access to the tables.");
        }
    }

    private static void checkFormat(int format) {
        if (format != FORMAT) {
            throw new SchemaVersionException(
                    "The delay tables are at version " + format + " and this Delaywheel needs " + FORMAT + ". "
                            + (format > FORMAT
                                    ? "Upgrade Delaywheel to the release that migrated them."
                                    : "Switch migrate on, or apply the newer scripts."));
        }
    }

    /** The longest wait between two polls, which grows to this while polls are slow. */
    public long longestPollWaitMs() {
        return 3 * settings.pollInterval().toMillis();
    }

    /** How far ahead the loop has to learn of a message in another way than by its next poll. */
    public long horizonMs() {
        return longestPollWaitMs() + settings.pollInterval().toMillis();
    }

}
