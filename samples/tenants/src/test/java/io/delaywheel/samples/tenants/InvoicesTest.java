package io.delaywheel.samples.tenants;

import static io.delaywheel.samples.tenants.TenantDataSource.as;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.engine.Engine;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest(properties = "tenants.url=jdbc:h2:mem:TENANT")
@AutoConfigureTestWheel
@Tag("ci")
class InvoicesTest {

    @Autowired
    Invoices invoices;

    @Autowired
    TestWheel wheel;

    @Test
    void aPaymentCancelsTheReminderOfItsOwnTenantAlone() {
        as("north", () -> invoices.issue("north", 1));
        as("south", () -> invoices.issue("south", 1));
        assertThat(wheel).pending("payment-reminders").hasSize(2);

        as("north", () -> invoices.paid(1));
        wheel.advance(Duration.ofDays(14));

        assertThat(wheel)
                .delivered("payment-reminders")
                .payloads(Invoices.Reminder.class)
                .containsExactly(new Invoices.Reminder("south", 1));
    }

    @ParameterizedTest
    @CsvSource({"north, 0", "south, 1"})
    void aJobWithNoTenantNamesTheWheel(
            String tenant, int left, @Autowired Engine engine, @Autowired DelayTemplate delayTemplate) {
        as("north", () -> invoices.issue("north", 7));

        engine.wheel(tenant).run(() -> delayTemplate.cancel("invoice:7"));

        assertThat(wheel).pending().hasSize(left);
    }

    @Test
    void aReminderRollsBackWithItsTenantsTransaction(@Autowired TransactionTemplate transactions) {
        as(
                "south",
                () -> transactions.executeWithoutResult(status -> {
                    invoices.issue("south", 2);
                    status.setRollbackOnly();
                }));

        assertThat(wheel).pending().isEmpty();
    }
}
