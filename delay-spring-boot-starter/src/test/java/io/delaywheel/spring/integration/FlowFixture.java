package io.delaywheel.spring.integration;

import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.test.broker.LocalBroker;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.dsl.context.IntegrationFlowContext;
import org.springframework.messaging.MessageChannel;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** A Boot application on a real broker and database, in which each test registers its own flows. */
@SpringBootTest(classes = FlowFixture.Application.class, properties = "delay.compacted.first-backoff=10ms")
@DirtiesContext
@Timeout(120)
abstract class FlowFixture {

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {}

    @DynamicPropertySource
    static void broker(DynamicPropertyRegistry settings) {
        settings.add("delay.pulsar.service-url", LocalBroker.shared()::serviceUrl);
    }

    @Autowired
    private IntegrationFlowContext flows;

    @Autowired
    PulsarClientSource pulsar;

    final String topic = "flow-" + UUID.randomUUID();

    @AfterEach
    void removeFlows() {
        List.copyOf(flows.getRegistry().keySet()).forEach(flows::remove);
    }

    MessageChannel register(IntegrationFlow flow) {
        var registration = flows.registration(flow).register();
        return (message, timeout) -> registration.getInputChannel().send(message, timeout);
    }
}
