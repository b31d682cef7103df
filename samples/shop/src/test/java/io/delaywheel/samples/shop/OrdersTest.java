package io.delaywheel.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest(properties = "spring.datasource.url=jdbc:h2:mem:orders")
@AutoConfigureTestWheel
@MockitoBean(types = TimeoutConsumer.class)
class OrdersTest {

    @Autowired
    Orders orders;

    @Autowired
    TestWheel wheel;

    @Test
    void onlyAnUnpaidOrderTimesOutAfterHalfAnHour() {
        orders.place(new Order("unpaid", "cup"));
        orders.place(new Order("paid", "kettle"));

        wheel.advance(Duration.ofMinutes(29));
        assertThat(orders.pay("paid")).isTrue();
        assertThat(wheel).delivered().isEmpty();

        wheel.advance(Duration.ofMinutes(1));
        assertThat(wheel).delivered("order-timeouts").singleElement().hasPayload(new OrderTimeout("unpaid"));
        assertThat(wheel).pending().isEmpty();
    }

    @Test
    void aTimeoutThatCrossesAPaymentLeavesTheOrderPaid() {
        orders.place(new Order("crossed", "kettle"));
        wheel.advance(Duration.ofMinutes(30));
        orders.pay("crossed");

        assertThat(wheel).delivered().hasSize(1);
        assertThat(orders.closeIfUnpaid("crossed")).isFalse();
        assertThat(orders.status("crossed")).contains(Order.Status.PAID);
    }

    @Test
    void aRolledBackOrderLeavesNoTimeout(@Autowired TransactionTemplate transaction) {
        transaction.executeWithoutResult(checkout -> {
            orders.place(new Order("undone", "teapot"));
            assertThat(wheel).pending().singleElement().hasName("timeout:undone");
            checkout.setRollbackOnly();
        });

        assertThat(orders.status("undone")).isEmpty();
        assertThat(wheel).pending().isEmpty();
    }
}
