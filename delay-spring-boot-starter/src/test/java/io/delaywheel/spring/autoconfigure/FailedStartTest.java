package io.delaywheel.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import io.delaywheel.spring.TestApp;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@ExtendWith(OutputCaptureExtension.class)
@Tag("ci")
class FailedStartTest {

    private static void assertExplained(TestApp host, CapturedOutput log, String problem, String fix) {
        assertThat(host.failure()).isNotNull();
        assertThat(log.getAll())
                .containsSubsequence("APPLICATION FAILED TO START", "Description:", problem, "Action:", fix);
    }

    @Test
    void noDataSource(CapturedOutput log) {
        TestApp host = TestApp.schedulingOnly()
                .set("spring.autoconfigure.exclude", DataSourceAutoConfiguration.class.getName());

        assertExplained(host, log, "there is no DataSource", "spring.datasource.url");
    }

    @Test
    void noBrokerAddress(CapturedOutput log) {
        assertExplained(TestApp.of(), log, "no Pulsar broker to deliver to", "delay.pulsar.service-url");
    }

    /** H2, under the name of a product that has no dialect. */
    static class Exotic {
        @Bean
        DataSource dataSource() {
            return new DriverManagerDataSource("jdbc:h2:mem:") {
                @Override
                public Connection getConnection() throws SQLException {
                    Connection real = super.getConnection();
                    DatabaseMetaData product = mock(DatabaseMetaData.class, delegatesTo(real.getMetaData()));
                    doReturn("Exotic").when(product).getDatabaseProductName();
                    Connection renamed = mock(Connection.class, delegatesTo(real));
                    doReturn(product).when(renamed).getMetaData();
                    return renamed;
                }
            };
        }
    }

    @Test
    void anUnsupportedDatabase(CapturedOutput log) {
        assertExplained(TestApp.schedulingOnly(Exotic.class), log, "cannot run on 'Exotic", "@DelayDataSource");
    }

    @Test
    void tablesNewerThanTheCode(CapturedOutput log) {
        String url = "jdbc:h2:mem:newer";
        try (ConfigurableApplicationContext newer =
                TestApp.schedulingOnly().set("spring.datasource.url", url).start()) {
            newer.getBean(JdbcTemplate.class).update("UPDATE delay_wheel SET format = 99");

            assertExplained(
                    TestApp.schedulingOnly().set("spring.datasource.url", url),
                    log,
                    "Upgrade Delaywheel",
                    "delay.schema");
        }
    }

    @Test
    void twoDataSourcesAndNoChoice(CapturedOutput log) {
        assertExplained(
                TestApp.schedulingOnly(GoodGuestTest.Main.class, GoodGuestTest.Other.class),
                log,
                "[main, other]",
                "@DelayDataSource");
    }
}
