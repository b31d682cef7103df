package example.aot;

import static org.assertj.core.api.Assertions.assertThat;

import example.inbox.Inbox;
import io.delaywheel.spring.DelayTemplate;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.camel.ProducerTemplate;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigUtils;
import org.springframework.web.client.RestClient;

class AotTest {

    @Test
    void theGeneratedContextSendsCancelsListensAndReports() throws IOException {
        SpringApplication application = new SpringApplication(Application.class);
        application.setMainApplicationClass(Application.class);
        try (ConfigurableApplicationContext context =
                application.run("--delay.pulsar.service-url=" + System.getProperty("hosts.broker"))) {
            assertThat(context.containsBean(AnnotationConfigUtils.CONFIGURATION_ANNOTATION_PROCESSOR_BEAN_NAME))
                    .as("configuration is parsed at run time")
                    .isFalse();
            Prices prices = context.getBean(Prices.class);

            prices.change("coffee", 400, "1h");
            prices.keep("coffee");
            Prices.Price tea = prices.change("tea", 300, "300ms");
            context.getBean(ProducerTemplate.class).sendBody("delay:aot-route?delay=300ms", "hello");

            assertThat(context.getBean(DelayTemplate.class).find("price:coffee"))
                    .isEmpty();
            assertThat(prices.first()).succeedsWithin(Duration.ofSeconds(90)).isEqualTo(tea);
            assertThat(Inbox.first("aot-route", Schema.STRING)).isEqualTo("hello");
            RestClient actuator = RestClient.create(
                    "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/actuator");
            assertThat(actuator.get().uri("/health").retrieve().body(String.class))
                    .contains("\"delay\"", "\"compacted\"");
            assertThat(actuator.get().uri("/delay/dashboard").retrieve().body(String.class))
                    .contains("Falling due");
        }
    }

    @Test
    void theHintsCoverTheLibraryAndThePayloads() {
        assertThat(Path.of("target/classes/META-INF/native-image/example.hosts/aot/reachability-metadata.json"))
                .content()
                .contains(
                        "io\\/delaywheel\\/migrations\\/*\\/*.sql",
                        "io.delaywheel.camel.DelayEndpointConfigurer",
                        "org.apache.pulsar.client.api.ProducerBuilder",
                        "example.aot.Prices$Price");
    }
}
