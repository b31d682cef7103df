package io.delaywheel.pulsar;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Checkpoints;
import io.delaywheel.EngineSettings;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.Checkpoint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.JdbcTemplate;

/** A copy of a topic in an application's database, with a record of every update that was committed to it. */
public final class DatabaseCopy implements CompactedHandler<String>, AutoCloseable {
    private final HikariDataSource pool = new HikariDataSource();
    private final JdbcTemplate jdbc = new JdbcTemplate(pool);
    private final Engine engine;

    public DatabaseCopy() {
        this("jdbc:h2:mem:" + UUID.randomUUID(), EngineSettings.DEFAULTS);
    }

    /** For processes that are killed, whose checkpoint should soon be free. */
    DatabaseCopy(String url) {
        this(url, EngineSettings.builder().lease(Duration.ofSeconds(2)).build());
    }

    private DatabaseCopy(String url, EngineSettings settings) {
        pool.setJdbcUrl(url);
        engine = Engine.builder(pool).settings(settings).open();
        jdbc.execute("CREATE TABLE IF NOT EXISTS page (name VARCHAR PRIMARY KEY, text VARCHAR)");
        jdbc.execute("CREATE TABLE IF NOT EXISTS applied (n IDENTITY PRIMARY KEY, spelled VARCHAR)");
    }

    public Checkpoints checkpoints() {
        return engine.checkpoints();
    }

    Checkpoint checkpoint() {
        return checkpoints().named("copy");
    }

    @Override
    public void onUpdate(Update<String> update) {
        put(update.key(), update.value());
    }

    public void put(String key, String value) {
        jdbc.update("DELETE FROM page WHERE name = ?", key);
        if (value != null) {
            jdbc.update("INSERT INTO page VALUES (?, ?)", key, value);
        }
        jdbc.update("INSERT INTO applied (spelled) VALUES (?)", key + "=" + Objects.toString(value, ""));
    }

    Map<String, String> rows() {
        return jdbc
                .query("SELECT name, text FROM page", (row, n) -> Map.entry(row.getString(1), row.getString(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** In order, spelled as {@link CompactedTopic} does. */
    public List<String> applied() {
        return jdbc.queryForList("SELECT spelled FROM applied ORDER BY n", String.class);
    }

    @Override
    public void close() {
        engine.close();
        pool.close();
    }
}
