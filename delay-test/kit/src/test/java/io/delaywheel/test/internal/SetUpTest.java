package io.delaywheel.test.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.MessageQuery;
import io.delaywheel.Operations;
import io.delaywheel.engine.Engine;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.autoconfigure.DelayEngineAutoConfiguration;
import io.delaywheel.spring.autoconfigure.DelayTemplateAutoConfiguration;
import io.delaywheel.test.AutoConfigureLocalBroker;
import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Which tables the kit uses, and the set-ups that it refuses. */
@Tag("ci")
class SetUpTest {

    private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";

    @Test
    void itsOwnSchemaComesAndGoes() {
        runsInItsOwnSchema(url);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:postgresql://127.0.0.1:25432/postgres?user=delay",
                "jdbc:mysql://127.0.0.1:23306/mysql?user=root",
                "jdbc:mariadb://127.0.0.1:23307/mysql?user=root"
            })
    void runsInItsOwnSchema(String database) {
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(database));
        String count = "SELECT COUNT(*) FROM information_schema.schemata WHERE LOWER(schema_name) = ?";
        List<String> schemas = new ArrayList<>();

        withKit(database, true).run(context -> {
            TestWheel wheel = context.getBean(TestWheel.class);
            DelayTemplate template = context.getBean(DelayTemplate.class);
            schemas.add(context.getBean(Engine.class).settings().schema());
            assertThat(jdbc.queryForObject(count, Integer.class, schemas.get(0)))
                    .isOne();

            context.getBean(Operations.class).limitRate(Destination.of("mail"), 1);
            List.of("first", "second").forEach(text -> template.send("mail", text, Duration.ofDays(30)));
            template.send("mail", "later", Duration.ofDays(60));
            wheel.advance(Duration.ofDays(31));
            assertThat(wheel).delivered().payloads(String.class).containsExactlyInAnyOrder("first", "second");
            assertThat(wheel).pending().payloads(String.class).containsExactly("later");

            context.getBean(SteppedWheel.class).reset(System.currentTimeMillis(), false);
            assertThat(wheel).pending().isEmpty();
        });

        assertThat(jdbc.queryForObject(count, Integer.class, schemas.get(0))).isZero();
    }

    @Test
    void theApplicationsMessagesAreDeletedOnlyOnRequest() {
        application(url).run(context -> context.getBean(DelayTemplate.class).send("mail", "real", Duration.ofDays(1)));
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        String count = "SELECT COUNT(*) FROM delay_message";

        withKit(url, true).run(context -> context.getBean(SteppedWheel.class).reset(System.currentTimeMillis(), false));
        assertThat(jdbc.queryForObject(count, Integer.class)).isOne();

        jdbc.update("UPDATE delay_message SET state = 1");
        withKit(url, false)
                .run(context -> context.getBean(SteppedWheel.class).reset(System.currentTimeMillis(), false));
        assertThat(jdbc.queryForObject(count, Integer.class)).isZero();
    }

    @Test
    void theApplicationsSchemaMayNeedQuotes() {
        withKit(url, false).withPropertyValues("delay.schema=order-service").run(context -> {
            context.getBean(DelayTemplate.class).send("mail", "quoted", Duration.ofDays(1));

            assertThat(context.getBean(TestWheel.class))
                    .pending()
                    .payloads(String.class)
                    .containsExactly("quoted");
        });
    }

    @Test
    void aLocalBrokerIsKeptFromTheApplicationsMessagesToo() {
        application(url).run(context -> context.getBean(DelayTemplate.class).send("mail", "real", Duration.ZERO));
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        String schemas = "SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name LIKE 'DELAY_TEST%'";

        application(url)
                .withInitializer(context -> new LocalBrokerCustomizer(true).customizeContext(context, null))
                .run(context -> {
                    assertThat(jdbc.queryForObject(schemas, Integer.class)).isOne();
                    assertThat(context.getBean(Engine.class)
                                    .inspection()
                                    .search(MessageQuery.ALL, null, 1)
                                    .messages())
                            .isEmpty();
                });

        assertThat(jdbc.queryForObject(schemas, Integer.class)).isZero();
    }

    @Test
    void settingsThatWouldLeadItToTheApplicationsTablesAreRefused() {
        withKit(url, true)
                .withBean(EngineSettings.class, () -> EngineSettings.DEFAULTS)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("set ownSchema = false"));
    }

    @Test
    void itNeedsTheStartersEngine() {
        withKit(url, true)
                .withPropertyValues("delay.enabled=false")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("Leave delay.enabled on"));
    }

    @Test
    void theTwoFormsExcludeEachOther() {
        assertThatIllegalStateException()
                .isThrownBy(() -> new KitCustomizerFactory().createContextCustomizer(Both.class, List.of()))
                .withMessageContaining("Keep one");
    }

    @AutoConfigureTestWheel
    @AutoConfigureLocalBroker
    private static final class Both {}

    private static ApplicationContextRunner withKit(String database, boolean ownSchema) {
        return application(database)
                .withInitializer(context -> new TestWheelCustomizer(ownSchema).customizeContext(context, null));
    }

    private static ApplicationContextRunner application(String database) {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(DelayEngineAutoConfiguration.class, DelayTemplateAutoConfiguration.class))
                .withBean(DataSource.class, () -> {
                    HikariDataSource pool = new HikariDataSource();
                    pool.setJdbcUrl(database);
                    pool.setMaximumPoolSize(4);
                    return pool;
                });
    }
}
