package example.flyway;

import static org.assertj.core.api.Assertions.assertThat;

import example.inbox.Inbox;
import io.delaywheel.spring.DelayTemplate;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.pulsar.client.api.Schema;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.jdbc.core.JdbcTemplate;

class FlywayTest {

    private static final String HISTORY =
            "SELECT \"script\" FROM \"flyway_schema_history\" WHERE \"installed_rank\" > 0 ORDER BY \"installed_rank\"";

    @Test
    void itsMigrationsRunBeforeAndAfterOursAndKeepTheirOwnHistory(@TempDir Path folder) throws IOException {
        String database = "--spring.datasource.url=jdbc:h2:file:" + folder.resolve("db");
        try (var first = SpringApplication.run(
                Application.class, database, "--spring.flyway.target=1", "--delay.role=schedule-only")) {
            assertThat(first.getBean(JdbcTemplate.class).queryForList(HISTORY, String.class))
                    .containsExactly("V1__customers.sql");
            first.getBean(DelayTemplate.class).send("flyway", "from the first release", Duration.ofMillis(300));
        }

        try (var second = SpringApplication.run(Application.class, database)) {
            JdbcTemplate jdbc = second.getBean(JdbcTemplate.class);
            assertThat(jdbc.queryForList(HISTORY, String.class)).containsExactly("V1__customers.sql", "V2__names.sql");
            assertThat(jdbc.update("INSERT INTO customer (id, name) VALUES (1, 'Ada')"))
                    .isOne();
            assertThat(second.getBeansOfType(Flyway.class)).containsOnlyKeys("flyway");
            assertThat(Inbox.first("flyway", Schema.STRING)).isEqualTo("from the first release");
        }
    }
}
