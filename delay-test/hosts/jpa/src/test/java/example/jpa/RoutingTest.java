package example.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.spring.DelayTemplate;
import java.time.Duration;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest(properties = "delay.role=schedule-only")
class RoutingTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final DataSource NORTH = new DriverManagerDataSource("jdbc:h2:mem:north;DB_CLOSE_DELAY=-1");
    private static final DataSource SOUTH = new DriverManagerDataSource("jdbc:h2:mem:south;DB_CLOSE_DELAY=-1");

    @TestConfiguration
    static class Routing {
        @Bean
        DataSource dataSource() {
            AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return TENANT.get();
                }
            };
            router.setTargetDataSources(Map.of("north", NORTH, "south", SOUTH));
            router.setDefaultTargetDataSource(NORTH);
            return router;
        }
    }

    @AfterEach
    void forgetTheTenant() {
        TENANT.remove();
    }

    @Test
    void aSendJoinsTheJpaTransactionOfItsTenant(
            @Autowired DelayTemplate template, @Autowired TransactionTemplate transactions) {
        TENANT.set("south");

        for (String name : new String[] {"undone", "kept"}) {
            transactions.executeWithoutResult(transaction -> {
                template.message("x")
                        .to("jpa")
                        .name(name)
                        .delay(Duration.ofHours(1))
                        .send();
                if (name.equals("undone")) {
                    transaction.setRollbackOnly();
                }
            });
        }

        assertThat(new JdbcTemplate(SOUTH).queryForList("SELECT name FROM delay_message", String.class))
                .containsExactly("kept");
        assertThat(new JdbcTemplate(NORTH).queryForList("SELECT name FROM delay_message", String.class))
                .isEmpty();
    }
}
