package io.delaywheel.samples.prices;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Part of {@code mvn -Pdemo}. It exits with 1 if the board misses a price, or the template gives an old one. */
public final class PricesDemo {

    private static final List<String> CURRENT = List.of("tea=3", "coffee=4");

    private PricesDemo() {}

    public static void main(String[] args) throws Exception {
        LocalBroker broker = LocalBroker.sharedWithProgress();
        System.out.println("Starting the price board on H2 ...");
        Answers answers;
        try (ConfigurableApplicationContext application = SpringApplication.run(
                PricesApplication.class,
                "--delay.pulsar.service-url=" + broker.serviceUrl(),
                "--spring.datasource.url=jdbc:h2:file:./target/demo/" + UUID.randomUUID()
                        + ";WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE",
                "--spring.main.banner-mode=off",
                "--logging.level.root=warn",
                "--logging.level.org.flywaydb=error")) {
            changePrices(application.getBean(Prices.class), application.getBean(Board.class));
            answers = Answers.ask(broker, application.getBean(CompactedConsumerTemplate.class));
        }
        System.out.println("\nTwo readers subscribe with readCompacted, the topic is compacted, and they receive:");
        System.out.println("  Pulsar's consumer           " + String.join(", ", answers.plain()));
        System.out.println("  CompactedConsumerTemplate   " + String.join(", ", answers.template()));
        boolean current = answers.template().equals(CURRENT);
        System.out.println(current ? "\nThe template gave current prices only.\n" : "\nFAILED: expected " + CURRENT);
        System.exit(current ? 0 : 1);
    }

    private static void changePrices(Prices prices, Board board) {

        System.out.println("\nPrice changes are scheduled onto a compacted topic:");
        Instant start = Instant.now();
        for (int euros = 1; euros <= 4; euros++) {
            String item = euros < 4 ? "tea" : "coffee";
            prices.change(item, euros, start.plusSeconds(euros));
            System.out.printf("  in %d s    %s=%d%n", euros, item, euros);
        }

        System.out.println("\nThe board shows:");
        Map<String, Price> shown = Map.of();
        while (!shown.equals(Map.of("tea", new Price(3), "coffee", new Price(4)))) {
            Map<String, Price> before = shown;
            shown = await("the next price")
                    .pollInterval(10, MILLISECONDS)
                    .atMost(30, SECONDS)
                    .until(() -> new TreeMap<>(board.shown), now -> !now.equals(before));
            List<String> lines = shown.entrySet().stream()
                    .map(line -> Answers.spell(line.getKey(), line.getValue()))
                    .toList();
            System.out.printf(
                    "  at %.1f s  %s%n",
                    Duration.between(start, Instant.now()).toMillis() / 1e3, String.join(", ", lines));
        }
    }
}
