package io.delaywheel.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.test.Shop.OrderTimeout;
import io.delaywheel.test.Shop.Orders;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "orders.timeout=30d")
@AutoConfigureTestWheel
class OrderTimeoutTest {

    @Autowired
    Orders orders;

    @Autowired
    TestWheel wheel;

    @Test
    void onlyTheUnpaidOrderTimesOut() {
        orders.place("A-1");
        orders.place("A-2");
        orders.pay("A-2");
        assertThat(wheel)
                .pending("order-timeouts")
                .singleElement()
                .hasName("timeout:A-1")
                .isDueIn(Duration.ofDays(30));

        wheel.advance(Duration.ofDays(30));

        assertThat(wheel).delivered("order-timeouts").singleElement().hasPayload(new OrderTimeout("A-1"));
        assertThat(wheel).pending().isEmpty();
        assertThat(wheel).delivered().singleElement().hasKey("A-1");
    }
}
