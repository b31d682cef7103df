package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.RacingWriters.KEYS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writers, compactions and unloads race a slow reader, snapshots and a table. For a longer run: {@code -Dcompacted.rounds=200}. */
@Timeout(1800)
class CompactedPromiseTest {
    private static final int ROUNDS = Integer.getInteger("compacted.rounds", 16);

    @ParameterizedTest(name = "seed {0}, {1} partitions")
    @CsvSource({"11, 0", "12, 2"})
    @Tag("ci")
    void noAnswerIsOlderThanWhatWasAcknowledgedBeforeTheCall(long seed, int partitions) throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(partitions, false)) {
            race(topic, seed, false);
        }
    }

    static void race(CompactedTopic topic, long seed, boolean transactions) throws Exception {
        try (CompactedConsumerTemplate template = new CompactedConsumerTemplate(
                        topic.client,
                        CompactedOptions.defaults().withReceiverQueueSize(8).withTimeout(Duration.ofSeconds(60)));
                RacingWriters race = new RacingWriters(topic, seed, transactions)) {
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            CompactedTable<String> table = template.table(topic.name, Schema.STRING);
            Map<String, String> copy = new HashMap<>();
            Random pace = new Random(seed);
            race.join(() -> {
                receive(race, reader, 1 + pace.nextInt(KEYS / 2), copy);
                Thread.sleep(pace.nextInt(3) == 0 ? pace.nextInt(400) : 0);
            });
            race.join(() -> {
                int[] floor = race.floor();
                Map<String, String> snapshot = template.snapshot(topic.name, Schema.STRING);
                IntStream.range(0, KEYS)
                        .forEach(key -> race.assertFresh(key, snapshot.get(Integer.toString(key)), floor));
            });
            for (int caller = 0; caller < 3; caller++) {
                Random keys = new Random(seed + caller);
                race.join(() -> {
                    int key = keys.nextInt(KEYS);
                    int[] floor = race.floor();
                    race.assertFresh(key, table.get(Integer.toString(key)).orElse(null), floor);
                    Thread.sleep(keys.nextInt(5));
                });
            }

            race.disturb(ROUNDS, new Random(seed));
            Map<String, String> expected = race.finish();

            receive(race, reader, KEYS, copy);
            assertThat(copy).isEqualTo(expected);
            assertThat(template.snapshot(topic.name, Schema.STRING)).isEqualTo(expected);
            assertThat(table.get("absent")).isEmpty();
            assertThat(table.asMap()).isEqualTo(expected);
            assertThat(template.count(CompactedCount.REPLAYS)).isPositive();
        }
    }

    private static void receive(RacingWriters race, CompactedReader<String> reader, int max, Map<String, String> copy) {
        int[] floor = race.floor();
        for (Update<String> update : reader.receiveBatch(max, Duration.ofMillis(20))) {
            race.assertFresh(Integer.parseInt(update.key()), update.value(), floor);
            copy.compute(update.key(), (key, old) -> update.value());
        }
    }
}
