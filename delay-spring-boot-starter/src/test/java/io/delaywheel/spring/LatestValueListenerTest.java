package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.delaywheel.Payload;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.Update;
import io.delaywheel.test.broker.LocalBroker;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;

@Timeout(120)
@Tag("ci")
class LatestValueListenerTest {
    private final String topic = "public/default/prices-" + UUID.randomUUID();

    public record Price(int netCents) {}

    static class Board {
        final Map<String, Price> shown = new ConcurrentHashMap<>();

        @LatestValueListener(topic = "${board.topic}")
        void on(Update<Price> update) {
            shown.compute(update.key(), (key, old) -> update.value());
        }
    }

    static class Batches {
        final List<List<String>> calls = new CopyOnWriteArrayList<>();

        @LatestValueListener(topic = "${board.topic}", batchSize = "${board.batch:2}")
        void on(List<Update<Price>> updates) {
            calls.add(updates.stream().map(Update::key).toList());
        }
    }

    static class Pages {
        final AtomicInteger calls = new AtomicInteger();
        private final JdbcTemplate jdbc;

        Pages(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
            jdbc.execute("CREATE TABLE IF NOT EXISTS page (name VARCHAR PRIMARY KEY, text VARCHAR)");
        }

        @LatestValueListener(topic = "${pages.topic}", checkpoint = "search-index")
        void on(Update<String> update) {
            jdbc.update("DELETE FROM page WHERE name = ?", update.key());
            if (!update.isDeleted()) {
                jdbc.update("INSERT INTO page VALUES (?, ?)", update.key(), update.value());
            }
            calls.incrementAndGet();
            Assert.state(!"refused".equals(update.value()), "not this one");
        }
    }

    static class SnakeCase {
        @Bean
        ObjectMapper mapper() {
            return new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
        }
    }

    private TestApp app(Class<?>... beans) {
        return TestApp.delivering(beans).set("board.topic", topic).set("pages.topic", topic);
    }

    private void publish(ConfigurableApplicationContext app, Map<String, ?> values) {
        new TreeMap<>(values)
                .forEach((key, value) -> app.getBean(DelayTemplate.class)
                        .message(value)
                        .to(topic)
                        .key(key)
                        .delay(Duration.ZERO)
                        .send());
        await().atMost(Duration.ofSeconds(30)).until(() -> new Stored(app).count() == 0);
    }

    @Test
    void listenersReadWithTheSendersMapperAndHaveCaughtUpWhenTheStartReturns() {
        try (ConfigurableApplicationContext sender = app(SnakeCase.class).start()) {
            publish(sender, Map.of("a", new Price(1), "b", new Price(2), "c", new Price(3)));

            try (ConfigurableApplicationContext reader = app(SnakeCase.class, Board.class, Batches.class)
                    .set("delay.enabled", false)
                    .set("spring.autoconfigure.exclude", DataSourceAutoConfiguration.class.getName())
                    .start()) {
                Map<String, Price> shown = reader.getBean(Board.class).shown;
                assertThat(shown).isEqualTo(Map.of("a", new Price(1), "b", new Price(2), "c", new Price(3)));
                assertThat(reader.getBean(Batches.class).calls)
                        .extracting(List::size)
                        .containsExactly(2, 1);
                assertThat(reader.getBean(ApplicationAvailability.class).getReadinessState())
                        .isEqualTo(ReadinessState.ACCEPTING_TRAFFIC);
                assertThat(health(reader).getHealth(true).getStatus().getCode()).isEqualTo("UP");
                assertThat(gauge(reader, "delay.compacted.age")).isNotNaN();

                publish(sender, Map.of("a", Payload.delete()));
                await().untilAsserted(() -> assertThat(shown).containsOnlyKeys("b", "c"));

                reader.stop();
                assertThat(reader.getBean(CompactedConsumerTemplate.class).statuses())
                        .isEmpty();
            }
        }
    }

    @Test
    void aCheckpointCommitsWithTheMethodsWritesAndARestartBringsOnlyWhatIsOwed() {
        String url = "jdbc:h2:mem:" + UUID.randomUUID();
        try (ConfigurableApplicationContext sender =
                app().set("spring.datasource.url", url).start()) {
            publish(sender, Map.of("a", "1", "b", "refused", "c", "1"));
            JdbcTemplate jdbc = sender.getBean(JdbcTemplate.class);
            try (ConfigurableApplicationContext first =
                    app(Pages.class).set("spring.datasource.url", url).start()) {
                assertThat(jdbc.queryForList("SELECT name FROM page", String.class))
                        .containsExactlyInAnyOrder("a", "c");
                await().untilAsserted(() ->
                        assertThat(gauge(first, "delay.compacted.keys.failing")).isOne());
                await().untilAsserted(() -> assertThat(
                                health(first).getHealth(true).getStatus().getCode())
                        .isEqualTo("DEGRADED"));
            }
            assertThat(app(Pages.class)
                            .set("spring.datasource.url", url)
                            .set("pages.topic", "misspelt")
                            .failure())
                    .hasMessageContainingAll("Pages.on", "belongs to");
            publish(sender, Map.of("a", Payload.delete(), "b", "2"));

            try (ConfigurableApplicationContext second =
                    app(Pages.class).set("spring.datasource.url", url).start()) {
                assertThat(second.getBean(Pages.class).calls).hasValue(2);
                assertThat(jdbc.queryForList("SELECT name || text FROM page", String.class))
                        .containsExactlyInAnyOrder("b2", "c1");
            }
        }
    }

    @Test
    void anApplicationWhoseListenerCannotReadStartsAndIsReadyOnlyOnceItCan() throws Exception {
        String namespace = "public/late-" + UUID.randomUUID();
        try (ConfigurableApplicationContext app = app(Board.class)
                        .set("board.topic", namespace + "/prices")
                        .set("delay.compacted.first-backoff", "20ms")
                        .start();
                PulsarAdmin admin = PulsarAdmin.builder()
                        .serviceHttpUrl(LocalBroker.shared().adminUrl())
                        .build()) {
            ApplicationAvailability availability = app.getBean(ApplicationAvailability.class);
            assertThat(availability.getReadinessState()).isEqualTo(ReadinessState.REFUSING_TRAFFIC);
            assertThat(gauge(app, "delay.compacted.failing")).isOne();

            admin.namespaces().createNamespace(namespace);

            await().atMost(Duration.ofSeconds(30))
                    .until(() -> availability.getReadinessState() == ReadinessState.ACCEPTING_TRAFFIC);
        }
    }

    private static HealthIndicator health(ConfigurableApplicationContext app) {
        return app.getBean("compactedHealthIndicator", HealthIndicator.class);
    }

    private static double gauge(ConfigurableApplicationContext app, String name) {
        return app.getBean(MeterRegistry.class).get(name).gauge().value();
    }
}
