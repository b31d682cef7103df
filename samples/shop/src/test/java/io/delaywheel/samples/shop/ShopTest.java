package io.delaywheel.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.test.AutoConfigureLocalBroker;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest(properties = {"shop.payment-time=1s", "spring.datasource.url=jdbc:h2:mem:shop"})
@AutoConfigureLocalBroker
@DirtiesContext
@Tag("ci")
class ShopTest {

    @Autowired
    Orders orders;

    @Test
    void anUnpaidOrderIsClosedAndCanNoLongerBePaid() {
        orders.place(new Order("unpaid", "cup"));

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(orders.status("unpaid")).contains(Order.Status.CLOSED));
        assertThat(orders.pay("unpaid")).isFalse();
    }
}
