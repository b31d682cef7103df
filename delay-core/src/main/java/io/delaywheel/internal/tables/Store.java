package io.delaywheel.internal.tables;

import io.delaywheel.EngineSettings;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.DatabaseClock;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Compatibility;
import java.time.Clock;
import java.util.UUID;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.BadSqlGrammarException;

/**
 * An opened wheel.
 *
 * @param wheelId the random id that the first migration gave to this wheel
 */
public record Store(
        Database database,
        DatabaseClock clock,
        Catalog catalog,
        Compatibility compatibility,
        HistorySwitch history,
        EngineSettings settings,
        Pace pace,
        UUID wheelId,
        int shards) {

    /**
     * Migrates or checks the tables.
     *
     * @param clock a clock that tests use in place of the database's
     */
    public static Store open(DataSource dataSource, EngineSettings settings, @Nullable Clock clock) {
        return open(Database.of(dataSource, settings, null), new Pace(settings, () -> 1), clock);
    }

    /** As the other, for a database that is reached already. */
    public static Store open(Database database, Pace pace, @Nullable Clock clock) {
        EngineSettings settings = pace.settings();
        Compatibility compatibility = new Compatibility(database);
        if (settings.migrate()) {
            compatibility.migrate();
        }
        DatabaseClock databaseClock = new DatabaseClock(clock);
        WheelRow wheel;
        try {
            wheel = database.alone(session -> {
                databaseClock.read(session);
                return WheelRow.read(session)
                        .orElseThrow(() -> new SchemaVersionException(
                                "The table delay_wheel is empty. Its row and those of delay_lease come from the first migration:"
                                        + " restore them, and leave both tables out of clean-ups."));
            });
        } catch (BadSqlGrammarException e) {
            throw compatibility.unreadable(e);
        }
        compatibility.checkFormat(wheel.format());
        compatibility.findAdditions(settings.migrate());
        HistorySwitch history = new HistorySwitch(compatibility, databaseClock);
        history.apply(database, settings);
        return new Store(
                database,
                databaseClock,
                new Catalog(),
                compatibility,
                history,
                settings,
                pace,
                wheel.id(),
                wheel.shards());
    }

    /** Runs an operator's call in the caller's transaction if there is one, provided that the tables fit this code. */
    public <T> T joining(Function<Session, T> work) {
        compatibility.checkUsable();
        return database.joining(work);
    }

    /** The longest wait between two polls, which grows to this while polls are slow. */
    public long longestPollWaitMs() {
        return 3 * settings.pollInterval().toMillis();
    }

    /** How far ahead the loop has to learn of a message in another way than by its next poll. */
    public long horizonMs() {
        return Math.max(longestPollWaitMs(), pace.quietPollMs())
                + settings.pollInterval().toMillis();
    }
}
