package io.delaywheel.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.EngineSettings;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.camel.DelayComponent;
import io.delaywheel.camel.DelayGateway;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spi.Publisher;
import io.delaywheel.spring.DelayDataSource;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedSend;
import io.delaywheel.spring.Stored;
import io.delaywheel.spring.TestApp;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import javax.sql.DataSource;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.pulsar.PulsarConfiguration;
import org.apache.pulsar.client.api.PulsarClient;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.flyway.FlywayMigrationStrategy;
import org.springframework.boot.jdbc.SchemaManagementProvider;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@Tag("ci")
class GoodGuestTest {

    private static DataSource database() {
        return new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    }

    private static List<String> tables(DataSource database) {
        return new JdbcTemplate(database)
                .queryForList(
                        "SELECT LOWER(table_name) FROM information_schema.tables WHERE table_schema = 'PUBLIC'",
                        String.class);
    }

    static class Main {
        @Bean
        DataSource main() {
            DataSource database = database();
            new JdbcTemplate(database).execute("CREATE TABLE existing (id INT)");
            return database;
        }
    }

    static class Other {
        @Bean
        DataSource other() {
            return database();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHostWithTablesAndNoFlywayGetsNone(boolean enabled) {
        try (ConfigurableApplicationContext app =
                TestApp.schedulingOnly(Main.class).set("delay.enabled", enabled).start()) {
            for (Class<?> type :
                    List.of(Flyway.class, SchemaManagementProvider.class, PulsarClient.class, Clock.class)) {
                assertThat(app.getBeanNamesForType(type)).isEmpty();
            }
            assertThat(tables(app.getBean(DataSource.class)).contains("delay_message"))
                    .isEqualTo(enabled);
            assertThat(tables(app.getBean(DataSource.class))).doesNotContain("flyway_schema_history");
        }
    }

    @Test
    void theHostsScriptsRunFirstAndKeepTheirHistoryToThemselves(@TempDir Path classes) throws IOException {
        Files.writeString(
                Files.createDirectories(classes.resolve("db/migration")).resolve("V1__own.sql"),
                "CREATE TABLE own (id INT)");
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
            TestApp host = TestApp.schedulingOnly();
            host.builder().resourceLoader(new DefaultResourceLoader(loader));

            try (ConfigurableApplicationContext app = host.start()) {
                assertThat(tables(app.getBean(DataSource.class))).contains("own", "delay_message");
                assertThat(app.getBean(Flyway.class).info().applied())
                        .extracting(info -> info.getScript())
                        .containsExactly("V1__own.sql");
            }
        }
    }

    static class Strategy implements FlywayMigrationStrategy {
        @Override
        public void migrate(Flyway flyway) {
            flyway.migrate();
        }
    }

    @Test
    void aFlywaySettingOrBeanOfTheHostKeepsBootsFlywayOn() {
        for (TestApp host : List.of(TestApp.of().set("spring.flyway.table", "history"), TestApp.of(Strategy.class))) {
            try (ConfigurableApplicationContext app =
                    host.set("delay.enabled", false).start()) {
                assertThat(app.getBeanNamesForType(Flyway.class)).hasSize(1);
            }
        }
    }

    static class Marked {
        @Bean
        @Primary
        DataSource primary() {
            return database();
        }

        @Bean
        @DelayDataSource
        DataSource marked() {
            return database();
        }
    }

    @Test
    void theMarkedDataSourceWinsOverThePrimary() {
        try (ConfigurableApplicationContext app =
                TestApp.schedulingOnly(Marked.class).start()) {
            app.getBean(DelayTemplate.class).send("t", "v", Duration.ofHours(1));

            assertThat(tables(app.getBean("marked", DataSource.class))).contains("delay_message");
            assertThat(tables(app.getBean("primary", DataSource.class))).isEmpty();
        }
    }

    static class Sender {
        @DelayedSend(to = "t", delay = "1h")
        public String send() {
            return "v";
        }
    }

    static class Route extends RouteBuilder {
        @Override
        public void configure() {
            from("direct:in").to("delay:t?delay=1h");
        }
    }

    @Test
    void switchedOffItTouchesNothingAndRefusesARoute() {
        try (ConfigurableApplicationContext app =
                TestApp.of(Sender.class).set("delay.enabled", "no").start()) {
            assertThat(app.getBean(Sender.class).send()).isEqualTo("v");
            assertThat(app.getBeanNamesForType(DelayTemplate.class)).isEmpty();
            assertThat(tables(app.getBean(DataSource.class))).isEmpty();
        }
        assertThat(TestApp.of(Route.class).set("delay.enabled", false).failure())
                .hasStackTraceContaining("delay.enabled is false");
    }

    static class OwnBeans {
        @Bean
        EngineSettings ownSettings() {
            return EngineSettings.DEFAULTS;
        }

        @Bean
        Engine ownEngine(DataSource database) {
            return Engine.builder(database).open();
        }

        @Bean
        Scheduler ownScheduler(Engine engine) {
            return engine.scheduler();
        }

        @Bean
        Operations ownOperations(Engine engine) {
            return engine.operations();
        }

        @Bean
        PulsarClientSource ownClients() {
            return new PulsarClientSource(Optional::empty, PulsarConfiguration::new);
        }

        @Bean
        DestinationResolver ownResolver() {
            return new DestinationResolver("own/names");
        }

        @Bean
        PayloadEncoder ownEncoder() {
            return new PayloadEncoder();
        }

        @Bean("delay")
        DelayComponent ownComponent() {
            return new DelayComponent();
        }

        @Bean
        DelayGateway ownGateway(Scheduler scheduler) {
            return new DelayGateway(scheduler);
        }

        @Bean
        DelayTemplate ownTemplate(DelayGateway gateway, PayloadEncoder encoder, DestinationResolver resolver) {
            return new DelayTemplate(gateway, encoder, resolver);
        }
    }

    @Test
    void ourBeansGiveWayToTheHosts() {
        try (ConfigurableApplicationContext app =
                TestApp.of(OwnBeans.class, Sender.class).start()) {
            app.getBean(Sender.class).send();

            for (Method bean : OwnBeans.class.getDeclaredMethods()) {
                if (bean.isAnnotationPresent(Bean.class)) {
                    assertThat(app.getBeanNamesForType(bean.getReturnType()))
                            .as(bean.getName())
                            .hasSize(1);
                }
            }
            assertThat(app.getBeanNamesForType(Publisher.class)).isEmpty();
            assertThat(new Stored(app).count()).isOne();
        }
    }
}
