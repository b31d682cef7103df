package io.delaywheel.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.camel.CompactedComponent;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedOptions;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** An application that only reads: the wheel is off, and there is no database. */
class CompactedAutoConfigurationTest {

    private final ApplicationContextRunner reader = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    DelayEngineAutoConfiguration.class,
                    DelayPulsarAutoConfiguration.class,
                    DelayTemplateAutoConfiguration.class,
                    CompactedAutoConfiguration.class))
            .withPropertyValues("delay.enabled=false");

    @Test
    void readsWithoutADatabase() {
        String topic = "prices-" + UUID.randomUUID();
        reader.withPropertyValues(
                        "delay.pulsar.service-url=" + LocalBroker.shared().serviceUrl())
                .run(context -> {
                    try (Producer<String> producer = context.getBean(PulsarClientSource.class)
                            .client()
                            .newProducer(Schema.STRING)
                            .topic(topic)
                            .create()) {
                        producer.newMessage().key("A").value("1").send();
                    }
                    assertThat(context.getBean(CompactedConsumerTemplate.class).snapshot(topic, Schema.STRING))
                            .isEqualTo(Map.of("A", "1"));
                });
    }

    @Test
    void startsWithTheDefaultsAndAsksForABrokerOnlyAtTheFirstRead() {
        reader.run(context -> {
            CompactedConsumerTemplate template = context.getBean(CompactedConsumerTemplate.class);
            assertThat(template.options()).usingRecursiveComparison().isEqualTo(CompactedOptions.defaults());
            assertThat(context.getBean(CompactedComponent.class).getTemplate()).isSameAs(template);
            assertThatThrownBy(() -> template.snapshot("prices", Schema.STRING))
                    .hasMessageContaining("delay.pulsar.service-url");
            assertThatThrownBy(() -> template.listen("prices", Schema.STRING, update -> {}))
                    .hasMessageContaining("delay.pulsar.service-url");
        });
    }

    @Test
    @Tag("ci")
    void aListenerThatABeanStartsCreatesNoBeanOnItsOwnThread() {
        List<Thread> creators = new CopyOnWriteArrayList<>();
        reader.withBean(Board.class)
                .withBean(
                        PulsarClient.class,
                        () -> {
                            creators.add(Thread.currentThread());
                            return newClient();
                        },
                        bean -> bean.setLazyInit(true))
                .run(context -> {
                    assertThat(context.getBean(Board.class).caughtUp).isTrue();
                    assertThat(creators).containsExactly(Thread.currentThread());
                });
    }

    @Test
    void anAddressOfOurOwnLeavesCamelsContextUnmade() {
        reader.withPropertyValues(
                        "delay.pulsar.service-url=" + LocalBroker.shared().serviceUrl())
                .withBean(Board.class)
                .withBean("camel", CamelContext.class, DefaultCamelContext::new, bean -> bean.setLazyInit(true))
                .run(context -> {
                    assertThat(context.getBean(Board.class).caughtUp).isTrue();
                    assertThat(context.getBeanFactory().containsSingleton("camel"))
                            .isFalse();
                });
    }

    /** Fills itself while the application starts. */
    static class Board {
        final boolean caughtUp;

        Board(CompactedConsumerTemplate template) throws InterruptedException {
            caughtUp = template.listen("board-" + UUID.randomUUID(), Schema.STRING, update -> {})
                    .awaitCaughtUp(Duration.ofSeconds(30));
        }
    }

    private static PulsarClient newClient() {
        try {
            return PulsarClient.builder()
                    .serviceUrl(LocalBroker.shared().serviceUrl())
                    .build();
        } catch (PulsarClientException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void takesEverySetting() {
        reader.withPropertyValues(
                        "delay.compacted.timeout=1s",
                        "delay.compacted.catch-up-timeout=2s",
                        "delay.compacted.first-backoff=3s",
                        "delay.compacted.max-keys=4",
                        "delay.compacted.max-memory-size=64MB",
                        "delay.compacted.batch-size=5",
                        "delay.compacted.receiver-queue-size=6",
                        "delay.compacted.subscription-prefix=board",
                        "delay.pulsar.namespace=shop/prices")
                .run(context -> assertThat(
                                context.getBean(CompactedConsumerTemplate.class).options())
                        .usingRecursiveComparison()
                        .isEqualTo(CompactedOptions.defaults()
                                .withTimeout(Duration.ofSeconds(1))
                                .withCatchUpTimeout(Duration.ofSeconds(2))
                                .withFirstBackoff(Duration.ofSeconds(3))
                                .withMaxKeys(4)
                                .withMaxMemoryBytes(64 << 20)
                                .withBatchSize(5)
                                .withReceiverQueueSize(6)
                                .withSubscriptionPrefix("board")
                                .withNamespace("shop/prices")));
    }

    @ParameterizedTest
    @CsvSource({
        "timeout=10, has no unit",
        "max-keys=0, maxKeys must be at least 1",
        "max-memory-size=64, Give 1MB or more"
    })
    void aBadSettingFailsTheStart(String setting, String cause) {
        reader.withPropertyValues("delay.compacted." + setting)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining(cause));
    }

    @Test
    void canBeSwitchedOff() {
        reader.withPropertyValues("delay.compacted.enabled=false")
                .run(context -> assertThat(context)
                        .doesNotHaveBean(CompactedConsumerTemplate.class)
                        .doesNotHaveBean(CompactedComponent.class));
    }
}
