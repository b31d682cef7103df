package example.shared;

import static org.assertj.core.api.Assertions.assertThat;

import example.inbox.Inbox;
import io.delaywheel.CancelOutcome;
import io.delaywheel.Receipt;
import io.delaywheel.spring.DelayTemplate;
import java.io.IOException;
import java.time.Duration;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContext;

class SharedDatabaseTest {

    @Test
    void eachApplicationSeesAndDeliversOnlyItsOwnSchema() throws IOException {
        try (var billing = SpringApplication.run(
                        Application.class, "--delay.schema=billing", "--delay.auto-startup=false");
                var shipping = SpringApplication.run(Application.class, "--delay.schema=shipping")) {
            Receipt invoice = send(billing, "invoice", Duration.ZERO);
            Receipt parcel = send(shipping, "parcel", Duration.ofMillis(300));

            assertThat(parcel.outcome()).isEqualTo(Receipt.Outcome.CREATED);
            assertThat(shipping.getBean(DelayTemplate.class).cancel(invoice.id()))
                    .isEqualTo(CancelOutcome.NOT_FOUND);
            assertThat(Inbox.first("shared-parcel", Schema.STRING)).isEqualTo("parcel");
            assertThat(billing.getBean(DelayTemplate.class).find(invoice.id())).isPresent();

            billing.start();
            assertThat(Inbox.first("shared-invoice", Schema.STRING)).isEqualTo("invoice");
        }
    }

    private static Receipt send(ApplicationContext application, String what, Duration delay) {
        return application
                .getBean(DelayTemplate.class)
                .message(what)
                .to("shared-" + what)
                .name("the same name")
                .delay(delay)
                .send();
    }
}
