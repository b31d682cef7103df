package io.delaywheel.spring.autoconfigure;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeListener;
import io.delaywheel.pulsar.intake.IntakeStatus;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.pulsar.client.api.MessageId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("ci")
class IntakeSettingsTest {

    private static final String NAMESPACE = "persistent://public/default/";

    static class Heard implements IntakeListener {
        final List<String> topics = new CopyOnWriteArrayList<>();

        @Override
        public void stored(String topic, int stored, int repeated) {
            topics.add(topic);
        }
    }

    @Test
    void thereIsNoIntakeUntilATopicIsNamed() {
        try (var app = TestApp.schedulingOnly()
                .set("delay.intake.topics", "")
                .set("delay.intake.threshold", "5m")
                .start()) {
            assertThat(app.getBeanNamesForType(Intake.class)).isEmpty();
        }
    }

    @Test
    void intakeRunsWithTheApplicationAndTellsListenerBeans() throws Exception {
        Intake intake;
        try (var app = TestApp.delivering(Heard.class)
                .set("delay.intake.topics", "intake-a,intake-b")
                .set("delay.intake.released", "intake-c")
                .set("delay.intake.inboxes[intake.later]", "intake-target")
                .start()) {
            intake = app.getBean(Intake.class);
            assertThat(intake.statuses())
                    .extracting(IntakeStatus::topic)
                    .containsExactly(
                            NAMESPACE + "intake-a",
                            NAMESPACE + "intake-b",
                            NAMESPACE + "intake-c",
                            NAMESPACE + "intake.later");

            MessageId id = app.getBean(PulsarClientSource.class)
                    .client()
                    .newProducer()
                    .topic("intake.later")
                    .create()
                    .newMessage()
                    .value(new byte[1])
                    .deliverAfter(1, HOURS)
                    .send();

            await().atMost(Duration.ofSeconds(60))
                    .until(() -> app.getBean(Heard.class).topics.contains(NAMESPACE + "intake.later"));
            assertThat(app.getBean(DelayTemplate.class).find(id).orElseThrow().to())
                    .hasToString(NAMESPACE + "intake-target");
        }
        assertThat(intake.isRunning()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "delay.intake.released, orders, given to intake twice",
        "delay.intake.threshold, 60, has no unit",
        "delay.intake.threshold, -1s, threshold is PT-1S",
        "delay.intake.batch-size, 0, batch size is 0",
        "delay.intake.max-memory-size, 64KB, memory limit is 65536 bytes",
        "delay.intake.batch-size, 1, delay.pulsar.service-url"
    })
    void aMistakeOrAMissingBrokerAddressFailsTheStart(String name, String value, String cause) {
        assertThat(TestApp.schedulingOnly()
                        .set("delay.intake.topics", "orders")
                        .set(name, value)
                        .failure())
                .hasStackTraceContaining(cause);
    }
}
