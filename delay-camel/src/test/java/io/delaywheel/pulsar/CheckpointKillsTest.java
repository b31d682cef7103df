package io.delaywheel.pulsar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.test.broker.LocalBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.h2.tools.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Processes that share a checkpoint are killed while writers, compactions and unloads go on. */
@Tag("ci")
@Timeout(600)
class CheckpointKillsTest {
    private static final long SEED = 31;
    private static final int KILLS = Integer.getInteger("compacted.kills", 4);

    @Test
    void theCopyEndsEqualToTheTopicAndNoUpdateIsAppliedTwice(@TempDir Path directory) throws Exception {
        assertThat(System.getProperty("h2.bindAddress")).isEqualTo("127.0.0.1");
        Server server = Server.createTcpServer("-tcpPort", "0").start();
        String database = "mem:" + UUID.randomUUID();
        Random random = new Random(SEED);
        try (DatabaseCopy copy = new DatabaseCopy("jdbc:h2:" + database);
                CompactedTopic topic = CompactedTopic.of(2, false);
                CompactedConsumerTemplate template = new CompactedConsumerTemplate(CompactedTopic.CLIENT);
                RacingWriters race = new RacingWriters(deduplicating(topic), SEED, false)) {
            race.join(() -> race.disturb(4, new Random(SEED)));
            for (int kill = 0; kill < KILLS; kill++) {
                int enough = copy.applied().size() + 30 + random.nextInt(60);
                Process process = new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                System.getProperty("java.class.path"),
                                Application.class.getName(),
                                LocalBroker.shared().serviceUrl(),
                                "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/" + database,
                                topic.name,
                                Integer.toString(kill % 3))
                        .redirectErrorStream(true)
                        .redirectOutput(directory.resolve("log").toFile())
                        .start();
                try {
                    await().atMost(Duration.ofMinutes(2))
                            .pollInterval(Duration.ofMillis(10))
                            .until(() -> !process.isAlive() || (copy.applied().size() >= enough));
                    assertThat(process.isAlive() || process.exitValue() == Application.HALTED)
                            .as(Files.readString(directory.resolve("log")))
                            .isTrue();
                } finally {
                    process.destroyForcibly().waitFor();
                }
            }
            Map<String, String> expected = race.finish();

            assertThat(template.resume(topic.name, Schema.STRING, copy.checkpoint(), copy)
                            .awaitCaughtUp(Duration.ofMinutes(1)))
                    .isTrue();

            assertThat(copy.rows()).isEqualTo(expected);
            assertEachUpdateIsNews(copy.applied());
        } finally {
            server.stop();
        }
    }

    private static CompactedTopic deduplicating(CompactedTopic topic) throws PulsarAdminException {
        topic.admin.topicPolicies().setDeduplicationStatus(topic.name, true);
        await().until(() -> Boolean.TRUE.equals(topic.admin.topicPolicies().getDeduplicationStatus(topic.name)));
        return topic;
    }

    /** The topic drops what a producer resends after an unload, so each version is one message. */
    private static void assertEachUpdateIsNews(List<String> applied) {
        Map<String, String> held = new HashMap<>();
        Map<String, Integer> newest = new HashMap<>();
        for (String update : applied) {
            String[] parts = update.split("=", -1);
            if (parts[1].isEmpty()) {
                assertThat(held.remove(parts[0])).as("what %s deleted", update).isNotNull();
            } else {
                held.put(parts[0], parts[1]);
                int version = Integer.parseInt(parts[1]);
                assertThat(version).as(update).isGreaterThan(newest.getOrDefault(parts[0], 0));
                newest.put(parts[0], version);
            }
        }
    }

    static final class Application {
        static final int HALTED = 42;
        private static final int LAST_CALL = 25;

        private Application() {}

        /** Takes the broker's URL, the database's, the topic, and how it dies: 0 by a kill, 1 before a commit, 2 just after one. */
        public static void main(String[] args) throws Exception {
            DatabaseCopy copy = new DatabaseCopy(args[1]);
            AtomicInteger calls = new AtomicInteger();
            PulsarClient client = PulsarClient.builder().serviceUrl(args[0]).build();
            new CompactedConsumerTemplate(client).resume(args[2], Schema.STRING, copy.checkpoint(), update -> {
                copy.onUpdate(update);
                if (calls.incrementAndGet() == LAST_CALL) {
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void beforeCommit(boolean readOnly) {
                            haltIf(args[3].equals("1"));
                        }

                        @Override
                        public void afterCommit() {
                            haltIf(args[3].equals("2"));
                        }
                    });
                }
            });
            Thread.sleep(Duration.ofMinutes(5).toMillis());
            haltIf(true);
        }

        private static void haltIf(boolean now) {
            if (now) {
                Runtime.getRuntime().halt(HALTED);
            }
        }
    }
}
