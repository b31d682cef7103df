package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedCount;
import io.delaywheel.pulsar.Update;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;

/** An application that starts before its broker. */
@ExtendWith(OutputCaptureExtension.class)
class NoBrokerTest {
    private final LocalBroker.Builder broker = LocalBroker.builder();
    private final String address = "pulsar://127.0.0.1:" + broker.servicePort();

    static class Shop {
        final Set<String> down = ConcurrentHashMap.newKeySet();
        final Set<String> heard = ConcurrentHashMap.newKeySet();

        @EventListener
        void on(DestinationDownEvent event) {
            down.add(event.to().topic());
        }

        @LatestValueListener(topic = "prices", awaitCaughtUp = "false")
        void on(Update<String> update) {
            heard.add(update.value());
        }
    }

    @Test
    void theLogHasOneWarningWhateverNeedsTheBroker(CapturedOutput log) {
        try (ConfigurableApplicationContext app = startAndSend()) {
            await().until(() -> app.getBean(CompactedConsumerTemplate.class).count(CompactedCount.FAILED_CHECKS) > 1);

            assertThat(log.getAll().lines().filter(line -> line.matches(".* (WARN|ERROR) .*")))
                    .filteredOn(line -> !line.contains("flywaydb") && !line.contains("in-memory database"))
                    .singleElement()
                    .asString()
                    .contains("No Pulsar broker listens at", address, "spring-boot:test-run");
        }
    }

    @Test
    @Tag("ci")
    void onceItIsThereMessagesLeaveAndWhatItRefusesIsLogged(CapturedOutput log) {
        try (ConfigurableApplicationContext app = startAndSend();
                LocalBroker started = broker.setting("defaultRetentionTimeInMinutes", 10)
                        .setting("defaultRetentionSizeInMB", 10)
                        .start()) {
            await().atMost(Duration.ofSeconds(90))
                    .until(() -> app.getBean(Shop.class).heard.contains("tea"));
            await().atMost(Duration.ofSeconds(60))
                    .untilAsserted(() -> assertThat(log.getAll())
                            .contains(
                                    "A broker now listens at '" + started.serviceUrl(),
                                    "no/such/topic is down",
                                    "no/such/topic does not exist"));
        }
    }

    private ConfigurableApplicationContext startAndSend() {
        ConfigurableApplicationContext app = TestApp.of(Shop.class)
                .set("delay.pulsar.service-url", address)
                .set("delay.intake.inboxes.later", "orders")
                .set("delay.destinations[no/such/topic].compression", "lz4")
                .set("logging.level.io.delaywheel.camel", "info")
                .set("delay.compacted.timeout", "300ms")
                .set("delay.compacted.first-backoff", "50ms")
                .start();
        for (String topic : List.of("prices", "no/such/topic")) {
            app.getBean(DelayTemplate.class)
                    .message("tea")
                    .to(topic)
                    .key("k")
                    .delay(Duration.ZERO)
                    .send();
        }
        await().until(() -> app.getBean(Shop.class).down.size() == 2);
        return app;
    }
}
