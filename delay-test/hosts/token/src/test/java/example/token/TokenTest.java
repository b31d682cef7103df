package example.token;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import example.inbox.Inbox;
import io.delaywheel.Receipt;
import io.delaywheel.spring.DelayTemplate;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class TokenTest {

    private static final String TOPIC = "persistent://acme/shop/token";

    @Test
    void aMessageWaitsWhileTheTokenIsRefusedAndLeavesWithTheRightOne(@TempDir Path folder, CapturedOutput log)
            throws IOException {
        String database = "--spring.datasource.url=jdbc:h2:file:" + folder.resolve("db");
        String expired = System.getProperty("hosts.expiredToken");
        try (var refused = SpringApplication.run(
                Application.class, database, "--delay.pulsar.authentication-params=token:" + expired)) {
            DelayTemplate delay = refused.getBean(DelayTemplate.class);
            Receipt receipt = delay.send(TOPIC, "hello", Duration.ZERO);

            await().atMost(Duration.ofSeconds(90))
                    .untilAsserted(
                            () -> assertThat(log.getAll()).containsPattern("WARN.*" + TOPIC + ".*(?i:authenticat)"));
            assertThat(delay.find(receipt.id())).isPresent();
        }

        try (var accepted = SpringApplication.run(Application.class, database)) {
            assertThat(Inbox.first(TOPIC, Schema.STRING)).isEqualTo("hello");
        }
        assertThat(log).doesNotContain(expired, System.getProperty("hosts.token"));
    }
}
