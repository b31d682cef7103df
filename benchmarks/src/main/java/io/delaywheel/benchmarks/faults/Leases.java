package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.rig.Processes;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Watches one instance's shards go to others, on a connection that no link fault touches. */
final class Leases implements AutoCloseable {

    private static final long POLL_MILLIS = 50;
    private static final String OWNED =
            "SELECT shard FROM delay_lease JOIN delay_instance i ON i.id = owner WHERE i.name ";

    private final SingleConnectionDataSource connection;
    private final JdbcTemplate jdbc;
    private final String owner;
    private final Set<Integer> held = new HashSet<>();

    /** Notes the shards that a process has now; none if the database is down. */
    Leases(String url, long pid) {
        this.connection = new SingleConnectionDataSource(url, true);
        this.jdbc = new JdbcTemplate(connection);
        // An instance is listed under its JVM's name, which is pid@host.
        this.owner = pid + "@%";
        held.addAll(shards("LIKE"));
    }

    /** When the last of them had another owner. Empty if it had none, or they did not go while the watch lasted. */
    OptionalLong awaitMoved(BooleanSupplier watching) {
        while (!held.isEmpty() && watching.getAsBoolean()) {
            Processes.sleep(POLL_MILLIS);
            shards("NOT LIKE").forEach(held::remove);
            if (held.isEmpty()) {
                return OptionalLong.of(System.currentTimeMillis());
            }
        }
        return OptionalLong.empty();
    }

    /** Whether shards were noted that have not been seen to move. */
    boolean stillHeld() {
        return !held.isEmpty();
    }

    private List<Integer> shards(String like) {
        try {
            return jdbc.queryForList(OWNED + like + " ?", Integer.class, owner);
        } catch (DataAccessException databaseIsDown) {
            connection.resetConnection();
            return List.of();
        }
    }

    @Override
    public void close() {
        connection.destroy();
    }
}
