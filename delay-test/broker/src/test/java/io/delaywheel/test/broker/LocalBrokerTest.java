package io.delaywheel.test.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
@Tag("ci")
class LocalBrokerTest {

    @Test
    void theSharedBrokerServesTopicPoliciesAndOutlivesClose() throws Exception {
        LocalBroker broker = LocalBroker.shared();
        broker.close();
        assertThat(LocalBroker.shared()).isSameAs(broker);
        try (PulsarAdmin admin =
                PulsarAdmin.builder().serviceHttpUrl(broker.adminUrl()).build()) {
            admin.topics().createNonPartitionedTopic("policies");
            admin.topicPolicies().setMaxProducers("policies", 7);
            await().untilAsserted(() -> assertThat(admin.topicPolicies().getMaxProducers("policies"))
                    .isEqualTo(7));
        }
    }

    @Test
    void storesAMessageOfTheLargestSize() throws Exception {
        try (PulsarClient client = PulsarClient.builder()
                        .serviceUrl(LocalBroker.shared().serviceUrl())
                        .build();
                var producer = client.newProducer()
                        .topic("chunks")
                        .enableBatching(false)
                        .enableChunking(true)
                        .create()) {
            assertThat(producer.send(new byte[7_000_000])).isNotNull();
        }
    }

    /** Needs {@code ss}, from iproute2. It asks for TCP, since UDP would show the client socket of Netty's resolver. */
    @Test
    void listensOnLoopbackOnly() throws IOException {
        String owner = "pid=" + LocalBroker.shared().pid() + ",";
        Process ss = new ProcessBuilder("ss", "-Hltnp").start();
        assertThat(ss.inputReader(UTF_8).lines().filter(socket -> socket.contains(owner)))
                .hasSize(3)
                .allSatisfy(socket -> assertThat(socket.split("\\s+", -1)[3]).startsWith("127.0.0.1:"));
    }

    @Test
    void keepsItsPortsSettingsAndDataThroughAKillAndARestart() throws Exception {
        Path directory;
        LocalBroker.Builder builder = LocalBroker.builder().setting("maxMessageSize", 123_456);
        int port = builder.servicePort();
        try (LocalBroker broker = builder.start()) {
            directory = broker.logFile().getParent();
            assertThat(broker.serviceUrl()).endsWith(":" + port);
            try (PulsarAdmin admin =
                    PulsarAdmin.builder().serviceHttpUrl(broker.adminUrl()).build()) {
                assertThat(admin.brokers().getRuntimeConfigurations()).containsEntry("maxMessageSize", "123456");
                admin.topics().createSubscription("kept", "reader", MessageId.earliest);
            }
            send(broker, "before the kill");
            long first = broker.pid();
            broker.kill();
            assertThat(accepts(broker.serviceUrl())).isFalse();
            assertThatThrownBy(broker::pid).hasMessageContaining("not running");
            broker.start();
            assertThat(broker.pid()).isNotEqualTo(first);
            send(broker, "before the restart");
            broker.restart();
            assertThat(receive(broker, 2)).containsExactly("before the kill", "before the restart");
        }
        assertThat(directory).doesNotExist();
    }

    @Test
    void aKilledParentTakesTheBrokerAndItsDataWithIt() throws Exception {
        Process parent = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Dmaven.repo.local=" + UserMaven.ofThisJvm().localRepository(),
                        "-cp",
                        Path.of(LocalBroker.class
                                        .getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .toURI())
                                .toString(),
                        LocalBroker.class.getName())
                .redirectErrorStream(true)
                .start();
        try {
            String line = parent.inputReader(UTF_8).readLine();
            Matcher ready = Pattern.compile("service (\\S+) .* log (.+)").matcher(line);
            assertThat(ready.find()).as(line).isTrue();
            Path directory = Path.of(ready.group(2)).getParent();
            assertThat(accepts(ready.group(1))).isTrue();
            assertThat(directory).exists();

            parent.toHandle().destroyForcibly();

            await().atMost(30, SECONDS).until(() -> !Files.exists(directory));
            assertThat(accepts(ready.group(1))).isFalse();
        } finally {
            parent.destroyForcibly();
        }
    }

    @Test
    void aBrokerThatCannotStartFailsWithItsLog() {
        assertThatThrownBy(() -> LocalBroker.builder().jvmOption("-Xmx1x").start())
                .hasMessageContaining("exited with 1")
                .hasMessageContaining("Invalid maximum heap size");
        assertThatThrownBy(() ->
                        LocalBroker.builder().setting("brokerServicePort", 0).start())
                .hasMessageContaining("Leave it out to get a free port");
    }

    private static void send(LocalBroker broker, String value) throws IOException {
        try (PulsarClient client =
                PulsarClient.builder().serviceUrl(broker.serviceUrl()).build()) {
            client.newProducer(Schema.STRING).topic("kept").create().send(value);
        }
    }

    private static List<String> receive(LocalBroker broker, int count) throws IOException {
        try (PulsarClient client =
                PulsarClient.builder().serviceUrl(broker.serviceUrl()).build()) {
            var consumer = client.newConsumer(Schema.STRING)
                    .topic("kept")
                    .subscriptionName("reader")
                    .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                    .subscribe();
            List<String> values = new ArrayList<>();
            while (values.size() < count) {
                values.add(consumer.receive(30, SECONDS).getValue());
            }
            return values;
        }
    }

    private static boolean accepts(String url) {
        URI uri = URI.create(url);
        try (Socket socket = new Socket(uri.getHost(), uri.getPort())) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }
}
