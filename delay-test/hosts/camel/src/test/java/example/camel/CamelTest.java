package example.camel;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.camel.CamelContext;
import org.apache.camel.ConsumerTemplate;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.Route;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
class CamelTest {

    @Test
    void itsComponentServesItsRoutesAndTheWheel(
            @Autowired CamelContext camel,
            @Autowired PulsarComponent own,
            @Autowired ProducerTemplate producer,
            @Autowired ConsumerTemplate consumer) {
        producer.sendBody("direct:now", "at once");
        producer.sendBody("direct:later", "delayed");

        assertThat(consumer.receiveBody("seda:received", 90_000, String.class)).isEqualTo("at once");
        assertThat(consumer.receiveBody("seda:received", 90_000, String.class)).isEqualTo("delayed");
        assertThat(camel.getComponent("pulsar")).isSameAs(own);
        assertThat(camel.getRoutes()).extracting(Route::getId).containsExactlyInAnyOrder("later", "now", "receive");
    }
}
