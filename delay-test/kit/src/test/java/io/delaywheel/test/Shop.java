package io.delaywheel.test;

import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayedSend;
import java.time.Clock;
import java.time.ZoneId;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.annotation.Transactional;

/** The application that the kit is tried on. */
@SpringBootConfiguration
@EnableAutoConfiguration
@Import(Shop.Orders.class)
class Shop {

    public record OrderTimeout(String orderId) {}

    @Bean
    Clock shopClock() {
        return Clock.system(ZoneId.of("Asia/Tokyo"));
    }

    @Bean
    LambdaRouteBuilder routes() {
        return routes -> {
            routes.from("direct:remind").to("delay:reminders?delay=2h");
            routes.from("pulsar:persistent://public/default/order-timeouts?subscriptionInitialPosition=EARLIEST")
                    .id("timeouts")
                    .to("seda:timed-out");
        };
    }

    static class Orders {

        @Transactional
        @DelayedSend(
                to = "order-timeouts",
                delay = "${orders.timeout:30d}",
                key = "#orderId",
                name = "'timeout:' + #orderId")
        public OrderTimeout place(String orderId) {
            return new OrderTimeout(orderId);
        }

        @Transactional
        @CancelDelayed(name = "'timeout:' + #orderId")
        public void pay(String orderId) {}
    }
}
