package example.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.test.AutoConfigureLocalBroker;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@AutoConfigureLocalBroker
class ReminderDeliveryTest {

    @Autowired
    DelayTemplate delayTemplate;

    @Autowired
    LocalBroker broker;

    @Test
    void aReminderReachesItsTopic() throws IOException {
        delayTemplate.send("reminders", "call back", Duration.ofMillis(300));

        try (PulsarClient client =
                PulsarClient.builder().serviceUrl(broker.serviceUrl()).build()) {
            Reader<String> reader = client.newReader(Schema.STRING)
                    .topic("reminders")
                    .startMessageId(MessageId.earliest)
                    .create();
            assertThat(reader.readNext(60, TimeUnit.SECONDS).getValue()).isEqualTo("call back");
        }
    }
}
