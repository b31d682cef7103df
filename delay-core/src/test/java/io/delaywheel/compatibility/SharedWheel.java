package io.delaywheel.compatibility;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.BulkChange;
import io.delaywheel.contract.StepClock;
import io.delaywheel.contract.TestDatabase;
import io.delaywheel.engine.Engine;
import io.delaywheel.engine.Wheel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** One test's database and clock, with a version to act first and the other to follow. JUnit closes it. */
final class SharedWheel implements AutoCloseable {
    private final TestDatabase database;
    private final Version firstVersion;
    private final Version secondVersion;
    private final StepClock clock = new StepClock();
    private final List<Instance> instances = new ArrayList<>();
    private HikariDataSource pool;
    private boolean ownDatabase;
    private Duration history;
    private Instance first;
    private Instance second;

    private SharedWheel(TestDatabase database, Version firstVersion, Version secondVersion) {
        this.database = database;
        this.firstVersion = firstVersion;
        this.secondVersion = secondVersion;
    }

    static Stream<SharedWheel> eachWay() {
        return Stream.of(TestDatabase.values())
                .flatMap(database -> Stream.of(
                        new SharedWheel(database, Version.RELEASE, Version.CHECKOUT),
                        new SharedWheel(database, Version.CHECKOUT, Version.RELEASE)));
    }

    /** Takes a database without tables, in place of one that the checkout has migrated. Call it first. */
    void withoutTables() {
        pool = database.create();
        ownDatabase = true;
    }

    /** Has the checkout's instances turn history on. Call it first. */
    void withHistory() {
        history = Duration.ofDays(7);
    }

    /** The instance of the version that acts first. */
    Instance first() {
        if (first == null) {
            first = open(firstVersion, false);
        }
        return first;
    }

    /** The instance of the other version. */
    Instance second() {
        if (second == null) {
            second = open(secondVersion, false);
        }
        return second;
    }

    /** Starts one more instance of the first version, which migrates as a start does by default. */
    Instance startFirst() {
        return open(firstVersion, true);
    }

    /** As {@link #startFirst()}, for the other version. */
    Instance startSecond() {
        return open(secondVersion, true);
    }

    /** Stops {@link #first()} in good order, and returns {@link #second()}. */
    Instance handOver() {
        first().engine.close();
        return second();
    }

    private Instance open(Version version, boolean migrate) {
        if (pool == null) {
            pool = database.emptyWheel();
        }
        Instance instance = new Instance(version, pool, clock, migrate, history);
        instances.add(instance);
        return instance;
    }

    /** Runs a bulk change from an instance of the checkout that does not deliver. */
    void change(BulkChange change) {
        try (Engine engine = Engine.builder(pool).clock(clock).open()) {
            engine.bulk().run(engine.bulk().prepare(change).id(), progress -> {});
        }
    }

    /** Begins to move the messages to another database, and breaks off. Running the result finishes the move. */
    Runnable breakOffAMove(DataSource elsewhere) {
        Wheel from = Engine.builder(pool).clock(clock).open().homeWheel();
        Wheel to = Engine.builder(elsewhere).clock(clock).open().homeWheel();
        assertThatThrownBy(() -> from.moveTo(to, moved -> {
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);
        return () -> from.moveTo(to, moved -> {});
    }

    /** The rows of all messages and their pointers. */
    int rows() {
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        return Stream.of(
                        "message",
                        "wheel_seconds",
                        "wheel_minutes",
                        "wheel_hours",
                        "wheel_days",
                        "stale_pointer",
                        "parked",
                        "series")
                .mapToInt(table -> jdbc.queryForObject("SELECT COUNT(*) FROM delay_" + table, Integer.class))
                .sum();
    }

    @Override
    public void close() {
        instances.forEach(instance -> instance.engine.close());
        if (ownDatabase) {
            pool.close();
        }
    }

    @Override
    public String toString() {
        return database + ", " + firstVersion + " then " + secondVersion;
    }

    /** Each database, with the checkout acting first. */
    static Stream<SharedWheel> eachDatabase() {
        return Stream.of(TestDatabase.values())
                .map(database -> new SharedWheel(database, Version.CHECKOUT, Version.RELEASE));
    }
}
