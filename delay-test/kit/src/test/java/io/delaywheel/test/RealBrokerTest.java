package io.delaywheel.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.test.Shop.Orders;
import io.delaywheel.test.broker.LocalBroker;
import org.apache.camel.ConsumerTemplate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.core.env.Environment;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest(
        properties = {
            "orders.timeout=200ms",
            "delay.pulsar.service-url=the address for production",
            "delay.pulsar.tls.bundle=production"
        })
@AutoConfigureLocalBroker
@DirtiesContext
@Tag("ci")
class RealBrokerTest {

    @Test
    void theTimeOutReachesTheApplicationsOwnRoute(@Autowired Orders orders, @Autowired ConsumerTemplate consumer) {
        orders.place("A-1");

        assertThat(consumer.receiveBody("seda:timed-out", 60_000, String.class)).isEqualTo("{\"orderId\":\"A-1\"}");
    }

    @Test
    void theBrokerIsABeanAndOverridesTheApplicationsAddress(
            @Autowired LocalBroker broker, @Autowired Environment environment) {
        assertThat(environment.getProperty("delay.pulsar.service-url"))
                .isEqualTo(broker.serviceUrl())
                .isEqualTo(environment.getProperty("local.pulsar.service-url"));
    }
}
