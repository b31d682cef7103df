package io.delaywheel.samples.route;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import org.apache.camel.ProducerTemplate;
import org.apache.pulsar.client.api.PulsarClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest(properties = "spring.datasource.url=jdbc:h2:mem:timing")
@AutoConfigureTestWheel
@MockitoBean(types = PulsarClient.class)
@Tag("ci")
class ReminderTimingTest {

    @Test
    void eachChangeOfABasketPutsItsReminderOff(@Autowired ProducerTemplate camel, @Autowired TestWheel wheel) {
        camel.sendBodyAndHeader("direct:remind", "A cup is waiting", "basket", "b1");
        wheel.advance(Duration.ofHours(1));
        camel.sendBodyAndHeader("direct:remind", "Two cups are waiting", "basket", "b1");
        assertThat(wheel).pending().singleElement().isDueIn(Duration.ofHours(2));

        wheel.advance(Duration.ofDays(1));

        assertThat(wheel).delivered("reminders").payloads(String.class).containsExactly("Two cups are waiting");
    }
}
