package example.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.AuthenticationFactory;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;

/** Receives from the broker that the hosts share, with a client of its own. */
public final class Inbox {

    private Inbox() {}

    /** The first message that a topic ever gets, which must have come through the wheel and not early. */
    public static <T> T first(String topic, Schema<T> schema) throws IOException {
        return first(
                PulsarClient.builder()
                        .serviceUrl(System.getProperty("hosts.broker"))
                        .authentication(AuthenticationFactory.token(System.getProperty("hosts.token")))
                        .build(),
                topic,
                schema);
    }

    private static <T> T first(PulsarClient client, String topic, Schema<T> schema) throws IOException {
        try (client;
                Reader<T> reader = client.newReader(schema)
                        .topic(topic)
                        .startMessageId(MessageId.earliest)
                        .create()) {
            Message<T> message = reader.readNext(90, TimeUnit.SECONDS);
            assertThat(message).as("a message on %s", topic).isNotNull();
            assertThat(message.getProperties()).containsKeys("DELAY_ID", "DELAY_DUE");
            assertThat(message.getPublishTime())
                    .isGreaterThanOrEqualTo(Long.parseLong(message.getProperty("DELAY_DUE")));
            return message.getValue();
        }
    }
}
