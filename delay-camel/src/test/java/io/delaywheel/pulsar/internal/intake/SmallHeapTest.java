package io.delaywheel.pulsar.internal.intake;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Destination;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedReadException;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.pulsar.publish.ProducerCustomizer;
import io.delaywheel.pulsar.publish.PulsarPublisher;
import io.delaywheel.spi.Adopter;
import io.delaywheel.test.broker.LocalBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.h2.tools.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The default limits, in a process whose heap is smaller than the topic. */
@Tag("ci")
class SmallHeapTest {

    private static final int MESSAGES = 400;

    @Test
    void aSnapshotIsRefusedAndAListenerAndIntakeWork(@TempDir Path directory) throws Exception {
        assertThat(System.getProperty("h2.bindAddress")).isEqualTo("127.0.0.1");
        Server server = Server.createTcpServer("-tcpPort", "0").start();
        try (Rig rig = new Rig(LocalBroker.shared())) {
            rig.admin.topics().createSubscription(rig.topic, InboxTopic.SUBSCRIPTION, MessageId.earliest);
            Producer<byte[]> producer =
                    rig.client.newProducer().topic(rig.topic).create();
            for (int i = 0; i < MESSAGES; i++) {
                producer.newMessage()
                        .key("k" + i)
                        .value(new byte[250_000])
                        .deliverAfter(1, HOURS)
                        .send();
            }
            Path log = directory.resolve("log");
            Process process = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx80m",
                            "-XX:+ExitOnOutOfMemoryError",
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Application.class.getName(),
                            rig.broker.serviceUrl(),
                            "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/" + rig.database,
                            rig.topic)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            try {
                process.waitFor(120, SECONDS);
            } finally {
                process.destroyForcibly();
            }

            assertThat(Files.readString(log)).contains("TOO_LARGE", "Raise -Xmx", "heard all", "stored all");
        } finally {
            server.stop();
        }
    }

    static final class Application {

        private Application() {}

        /** Takes the broker's URL, the database's and the topic. */
        public static void main(String[] args) {
            try {
                PulsarClient client = PulsarClient.builder().serviceUrl(args[0]).build();
                read(client, args[2]);
                store(client, args[1], args[2]);
            } catch (Exception e) {
                System.out.println(e);
            } finally {
                Runtime.getRuntime().halt(0);
            }
        }

        private static void read(PulsarClient client, String topic) throws InterruptedException {
            try (CompactedConsumerTemplate template = new CompactedConsumerTemplate(client)) {
                try {
                    template.snapshot(topic, Schema.BYTES);
                } catch (CompactedReadException e) {
                    System.out.println(e.reason() + " " + e.getMessage());
                }
                CountDownLatch heard = new CountDownLatch(MESSAGES);
                template.listen(topic, Schema.BYTES, update -> heard.countDown());
                heard.await();
                System.out.println("heard all");
            }
        }

        private static void store(PulsarClient client, String database, String topic) throws InterruptedException {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(database);
            Engine engine = Engine.builder(pool)
                    .publisher(new PulsarPublisher(
                            () -> client, to -> DestinationSettings.DEFAULTS, ProducerCustomizer.NONE))
                    .open();
            CountDownLatch stored = new CountDownLatch(MESSAGES);
            Adopter counting = Rig.intercepting(engine.adopter(), "adopt", (arguments, adopt) -> {
                int added = adopt.getAsInt();
                for (int i = 0; i < added; i++) {
                    stored.countDown();
                }
                return added;
            });
            Intake.builder(() -> client, counting)
                    .inbox(Destination.of(topic), Destination.of(topic + "-target"))
                    .build()
                    .start();
            stored.await();
            System.out.println("stored all");
        }
    }
}
