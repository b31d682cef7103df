package example.boot4;

import static org.assertj.core.api.Assertions.assertThat;

import example.inbox.Inbox;
import io.delaywheel.Destination;
import io.delaywheel.Operations;
import java.io.IOException;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.http.MediaType;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClient;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
class Boot4Test {

    @Test
    void theAnnotationSendsWithTheTransaction(@Autowired Orders orders, @Autowired TransactionTemplate transactions)
            throws IOException {
        transactions.executeWithoutResult(transaction -> {
            orders.place("rolled back");
            transaction.setRollbackOnly();
        });
        Orders.OrderTimeout timeout = orders.place("committed");

        assertThat(Inbox.first("boot4", Schema.JSON(Orders.OrderTimeout.class))).isEqualTo(timeout);
    }

    @Test
    void camelsPulsarComponentGetsItsSettings(@Autowired CamelContext camel) {
        assertThat(camel.getComponent("pulsar", PulsarComponent.class)
                        .getConfiguration()
                        .getSubscriptionName())
                .isEqualTo("shop");
    }

    @Test
    void theCamelEndpointSends(@Autowired ProducerTemplate producer) throws IOException {
        producer.sendBody("delay:boot4-route?delay=300ms", "hello");

        assertThat(Inbox.first("boot4-route", Schema.STRING)).isEqualTo("hello");
    }

    @Test
    void theActuatorShowsAndSteersTheWheel(@LocalServerPort int port, @Autowired Operations operations) {
        RestClient actuator = RestClient.create("http://127.0.0.1:" + port + "/actuator");
        Map<String, String> pages = Map.of(
                "/health/delay", "status",
                "/metrics/delay.pending", "measurements",
                "/delay", "levels",
                "/delay/messages", "messages",
                "/delay/dashboard", "Falling due");
        pages.forEach(
                (path, text) -> assertThat(actuator.get().uri(path).retrieve().body(String.class))
                        .as(path)
                        .contains(text));

        actuator.post()
                .uri("/delay/pause")
                .contentType(MediaType.APPLICATION_JSON)
                .body(Map.of("to", "paused"))
                .retrieve()
                .toBodilessEntity();

        assertThat(operations.flow(Destination.of("paused")).paused()).isTrue();
    }
}
