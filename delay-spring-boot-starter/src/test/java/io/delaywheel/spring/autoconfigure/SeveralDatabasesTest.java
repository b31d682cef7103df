package io.delaywheel.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.NoWheelException;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.Tenant;
import io.delaywheel.Tenants;
import io.delaywheel.engine.Engine;
import io.delaywheel.spring.DelayDataSource;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.TestApp;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Several marked data sources, and a move at start-up. */
class SeveralDatabasesTest {

    static class Two {
        @Bean
        @Primary
        @DelayDataSource
        DataSource orders() {
            return new DriverManagerDataSource(newUrl());
        }

        @Bean
        @DelayDataSource
        DataSource billing() {
            return new DriverManagerDataSource(newUrl());
        }
    }

    static class Schemas {
        private static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

        @Bean
        Set<String> customers() {
            return ConcurrentHashMap.newKeySet();
        }

        @Bean
        Tenants tenants(DataSource dataSource, Set<String> customers) {
            return new Tenants() {
                @Override
                public Collection<Tenant> all() {
                    return customers.stream()
                            .map(name -> new Tenant(name, dataSource, "tenant_" + name))
                            .toList();
                }

                @Override
                public String current() {
                    return CURRENT.get();
                }
            };
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void aSchemaThatIsAddedAtRunTimeTakesASendAtOnce() {
        try (var app = TestApp.schedulingOnly(Schemas.class).start()) {
            Schemas.CURRENT.set("ada");
            assertThatThrownBy(() -> send(app, "early")).isInstanceOf(NoWheelException.class);

            app.getBean("customers", Set.class).add("ada");
            app.getBean(TransactionTemplate.class).execute(status -> send(app, "first"));

            assertThat(app.getBean(JdbcTemplate.class)
                            .queryForList("SELECT name FROM tenant_ada.delay_message", String.class))
                    .containsExactly("first");
        } finally {
            Schemas.CURRENT.remove();
        }
    }

    private static String newUrl() {
        return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
    }

    private static Receipt send(ConfigurableApplicationContext app, String name) {
        return app.getBean(DelayTemplate.class)
                .message("x")
                .to("topic")
                .name(name)
                .delay(Duration.ofHours(1))
                .send();
    }

    @Test
    void theOpenTransactionChoosesAmongMarkedDataSources() {
        try (var app = TestApp.schedulingOnly(Two.class).start()) {
            Engine engine = app.getBean(Engine.class);

            new TransactionTemplate(new JdbcTransactionManager(app.getBean("billing", DataSource.class)))
                    .execute(status -> send(app, "invoice"));

            assertThat(engine.wheel("billing").scheduler().find("invoice")).isPresent();
            assertThat(engine.wheel("orders").scheduler().find("invoice")).isEmpty();
            assertThat(engine.homeWheel().name()).isEqualTo("orders");
            assertThatThrownBy(() -> send(app, "whose?"))
                    .isInstanceOf(NoWheelException.class)
                    .hasMessageContaining("@Transactional");
        }
    }

    @Test
    @Tag("ci")
    void aStartMovesTheOldWheelInAndASecondOneFindsNothingToMove() {
        String old = newUrl();
        Receipt receipt;
        try (var app =
                TestApp.schedulingOnly().set("spring.datasource.url", old).start()) {
            receipt = send(app, "moves");
        }
        String next = newUrl();

        for (int start = 0; start < 2; start++) {
            try (var app = TestApp.schedulingOnly()
                    .set("spring.datasource.url", next)
                    .set("delay.move-from.url", old + " ")
                    .set("delay.move-from.username", "sa")
                    .start()) {
                assertThat(app.getBean(DelayTemplate.class).find("moves").orElseThrow())
                        .extracting(StoredMessage::id, StoredMessage::due)
                        .containsExactly(receipt.id(), receipt.due());
            }
        }
    }

    @Test
    void anOldDatabaseWithoutAWheelFailsTheStart() {
        assertThat(TestApp.schedulingOnly().set("delay.move-from.url", newUrl()).failure())
                .hasStackTraceContaining("delay.move-from is not finished");
        assertThat(TestApp.schedulingOnly()
                        .set("delay.move-from.username", "sa")
                        .failure())
                .hasStackTraceContaining("name no database");
    }
}
