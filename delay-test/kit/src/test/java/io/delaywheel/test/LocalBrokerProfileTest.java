package io.delaywheel.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** What {@code spring-boot:test-run} does: a plain start, with the kit on the class path. */
@Tag("ci")
class LocalBrokerProfileTest {

    @EnableAutoConfiguration
    static class Application {}

    @Test
    void theProfilePutsALocalBrokerInPlaceOfTheConfiguredOne() throws Exception {
        try (ConfigurableApplicationContext app = SpringApplication.run(
                        Application.class,
                        "--spring.profiles.active=delay-local-broker",
                        "--delay.pulsar.service-url=pulsar://127.0.0.1:1");
                PulsarClient client = PulsarClient.builder()
                        .serviceUrl(LocalBroker.shared().serviceUrl())
                        .build();
                Reader<String> reader = client.newReader(Schema.STRING)
                        .topic("profile")
                        .startMessageId(MessageId.earliest)
                        .create()) {
            app.getBean(DelayTemplate.class).send("profile", "hello", Duration.ofMillis(300));

            assertThat(reader.readNext(60, TimeUnit.SECONDS).getValue()).isEqualTo("hello");
        }
    }
}
