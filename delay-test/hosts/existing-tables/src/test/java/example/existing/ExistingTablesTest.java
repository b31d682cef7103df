package example.existing;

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
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class ExistingTablesTest {

    @Test
    void oursJoinThemAndALazyApplicationDeliversUnasked(@TempDir Path folder) throws IOException {
        String url = "jdbc:h2:file:" + folder.resolve("db");
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        jdbc.execute("CREATE TABLE customer AS SELECT 'Ada' AS name");
        String database = "--spring.datasource.url=" + url;

        try (var sender = SpringApplication.run(Application.class, database, "--delay.role=schedule-only")) {
            sender.getBean(DelayTemplate.class).send("existing-tables", "hello", Duration.ofMillis(300));
        }
        try (var untouched = SpringApplication.run(Application.class, database)) {
            assertThat(Inbox.first("existing-tables", Schema.STRING)).isEqualTo("hello");
            assertThat(untouched.getBeansOfType(Flyway.class)).isEmpty();
        }

        assertThat(jdbc.queryForList("SELECT name FROM customer", String.class)).containsExactly("Ada");
        assertThat(jdbc.queryForList(
                        "SELECT LOWER(table_name) FROM information_schema.tables WHERE table_schema = 'PUBLIC'",
                        String.class))
                .filteredOn(table -> !table.startsWith("delay_"))
                .containsExactly("customer");
    }
}
