package io.delaywheel.samples.prices;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedTable;
import io.delaywheel.test.AutoConfigureLocalBroker;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest(properties = "spring.datasource.url=jdbc:h2:mem:prices")
@AutoConfigureLocalBroker
@DirtiesContext
@Tag("ci")
class PricesTest {

    @Autowired
    Prices prices;

    @Autowired
    Board board;

    @Autowired
    CompactedConsumerTemplate template;

    @Autowired
    CompactedTable<Price> current;

    @Test
    void theBoardShowsThePricesThatAreDueAndNoOthers() throws Exception {
        Instant now = Instant.now();
        prices.change("tea", 9, now.plus(Duration.ofDays(1)));
        prices.change("tea", 1, now.plusMillis(100));
        prices.change("tea", 2, now.plusMillis(200));
        prices.change("tea", 3, now.plusMillis(300));
        prices.change("coffee", 4, now.plusMillis(400));
        assertShows(board, Map.of("tea", new Price(3), "coffee", new Price(4)));

        Answers answers = Answers.ask(LocalBroker.shared(), template);
        assertThat(answers.plain()).containsExactlyInAnyOrder("tea=1", "tea=2", "tea=3", "coffee=4");
        assertThat(answers.template()).containsExactlyInAnyOrder("tea=3", "coffee=4");

        prices.withdraw("coffee", Instant.now().plusMillis(100));
        assertShows(board, Map.of("tea", new Price(3)));
        assertThat(current.get("tea")).contains(new Price(3));
        assertThat(current.get("coffee")).isEmpty();
    }

    private static void assertShows(Board board, Map<String, Price> expected) {
        await().atMost(30, SECONDS).untilAsserted(() -> assertThat(board.shown).isEqualTo(expected));
    }
}
