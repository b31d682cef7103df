package example.datasources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import example.inbox.Inbox;
import java.io.IOException;
import javax.sql.DataSource;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(OutputCaptureExtension.class)
class TwoDataSourcesTest {

    private static final String OUR_TABLES =
            "SELECT COUNT(*) FROM information_schema.tables WHERE LOWER(table_name) LIKE 'delay%'";

    @Test
    void theMarkedOneHoldsTheWheelAndItsTransactions() throws IOException {
        try (var context = SpringApplication.run(Application.class)) {
            DataSource orders = context.getBean("orders", DataSource.class);
            DataSource reports = context.getBean("reports", DataSource.class);
            Orders service = context.getBean(Orders.class);

            context.getBean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                service.place("rolled back");
                transaction.setRollbackOnly();
            });
            service.place("committed");

            assertThat(Inbox.first("two-data-sources", Schema.STRING)).isEqualTo("committed");
            assertThat(new JdbcTemplate(orders).queryForObject(OUR_TABLES, Integer.class))
                    .isPositive();
            assertThat(new JdbcTemplate(reports).queryForObject(OUR_TABLES, Integer.class))
                    .isZero();
        }
    }

    @Test
    void withNoMarkTheStartFailsAndNamesTheFix(CapturedOutput log) {
        assertThatThrownBy(() -> SpringApplication.run(Application.class, "--spring.profiles.active=unmarked"))
                .hasStackTraceContaining("cannot tell which DataSource");

        assertThat(log).contains("APPLICATION FAILED TO START", "reports, unmarkedOrders", "@DelayDataSource");
    }
}
