package io.delaywheel.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest(properties = {"shop.payment-time=1s", "spring.datasource.url=jdbc:h2:mem:shop"})
@DirtiesContext
class ShopTest {

    @Autowired
    Orders orders;

    @Autowired
    DelayTemplate delay;

    @Autowired
    TransactionTemplate transaction;

    @DynamicPropertySource
    static void broker(DynamicPropertyRegistry settings) {
        settings.add("delay.pulsar.service-url", LocalBroker.shared()::serviceUrl);
    }

    @Test
    void anUnpaidOrderIsClosedAndCanNoLongerBePaid() {
        orders.place(new Order("unpaid", "cup"));

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(orders.status("unpaid")).contains(Order.Status.CLOSED));
        assertThat(orders.pay("unpaid")).isFalse();
    }

    @Test
    void aPaymentCancelsTheTimeout() {
        transaction.executeWithoutResult(checkout -> {
            orders.place(new Order("paid", "kettle"));
            assertThat(delay.find("timeout:paid")).isPresent();
            assertThat(orders.pay("paid")).isTrue();
        });

        assertThat(delay.find("timeout:paid")).isEmpty();
    }

    @Test
    void aTimeoutThatCrossesAPaymentLeavesTheOrderPaid() {
        transaction.executeWithoutResult(checkout -> {
            orders.place(new Order("crossed", "kettle"));
            orders.pay("crossed");
        });

        assertThat(orders.closeIfUnpaid("crossed")).isFalse();
        assertThat(orders.status("crossed")).contains(Order.Status.PAID);
    }

    @Test
    void aRolledBackOrderLeavesNoTimeout() {
        transaction.executeWithoutResult(checkout -> {
            orders.place(new Order("undone", "teapot"));
            assertThat(delay.find("timeout:undone")).isPresent();
            checkout.setRollbackOnly();
        });

        assertThat(orders.status("undone")).isEmpty();
        assertThat(delay.find("timeout:undone")).isEmpty();
    }
}
