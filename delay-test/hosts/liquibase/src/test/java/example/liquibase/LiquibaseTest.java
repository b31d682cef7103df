package example.liquibase;

import static org.assertj.core.api.Assertions.assertThat;

import example.inbox.Inbox;
import io.delaywheel.spring.DelayTemplate;
import java.io.IOException;
import java.time.Duration;
import org.apache.pulsar.client.api.Schema;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootTest
class LiquibaseTest {

    @Test
    void itsChangeLogRunsAndHoldsNothingOfOurs(
            @Autowired DelayTemplate delay, @Autowired JdbcTemplate jdbc, @Autowired ApplicationContext context)
            throws IOException {
        delay.send("liquibase", jdbc.queryForObject("SELECT name FROM customer", String.class), Duration.ofMillis(300));

        assertThat(Inbox.first("liquibase", Schema.STRING)).isEqualTo("Ada");
        assertThat(jdbc.queryForList("SELECT id FROM databasechangelog", String.class))
                .containsExactly("customers");
        assertThat(context.getBeansOfType(Flyway.class)).isEmpty();
    }
}
