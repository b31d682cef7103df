package io.delaywheel.samples.route;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.camel.DelayHeaders;
import io.delaywheel.test.AutoConfigureLocalBroker;
import java.util.Map;
import org.apache.camel.EndpointInject;
import org.apache.camel.Message;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.component.pulsar.utils.message.PulsarMessageHeaders;
import org.apache.camel.test.spring.junit5.CamelSpringBootTest;
import org.apache.camel.test.spring.junit5.MockEndpoints;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;

@CamelSpringBootTest
@SpringBootTest(
        properties = {"spring.datasource.url=jdbc:h2:mem:reminders", "reminders.broker=${local.pulsar.service-url}"})
@MockEndpoints("log:*")
@AutoConfigureLocalBroker
@DirtiesContext
@Tag("ci")
class ReminderRoutesTest {

    @Autowired
    ProducerTemplate camel;

    @EndpointInject("mock:log:reminders")
    MockEndpoint mailer;

    @Test
    void theLatestReminderOfABasketReachesThePulsarRouteUnderItsId() throws InterruptedException {
        mailer.expectedBodiesReceived("Two cups are waiting");
        mailer.setResultWaitTime(30_000);

        send("direct:remind", "b1", "A cup is waiting");
        String id = send("direct:remind", "b1", "Two cups are waiting").getHeader(DelayHeaders.ID, String.class);
        Message moved = send("direct:remind-now", "b1", "");

        assertThat(moved.getHeader(DelayHeaders.OUTCOME)).isEqualTo(RescheduleOutcome.RESCHEDULED);
        mailer.assertIsSatisfied();
        Map<?, ?> properties =
                mailer.getExchanges().get(0).getIn().getHeader(PulsarMessageHeaders.PROPERTIES, Map.class);
        assertThat(properties.get(DelayId.PROPERTY)).isEqualTo(id);
    }

    @Test
    void aForgottenReminderIsGone() {
        send("direct:remind", "b2", "A kettle is waiting");

        assertThat(send("direct:forget", "b2", "").getHeader(DelayHeaders.OUTCOME))
                .isEqualTo(CancelOutcome.CANCELLED);
        assertThat(send("direct:remind-now", "b2", "").getHeader(DelayHeaders.OUTCOME))
                .isEqualTo(RescheduleOutcome.NOT_FOUND);
    }

    private Message send(String route, String basket, String body) {
        return camel.request(route, exchange -> {
                    exchange.getIn().setHeader("basket", basket);
                    exchange.getIn().setBody(body);
                })
                .getMessage();
    }
}
