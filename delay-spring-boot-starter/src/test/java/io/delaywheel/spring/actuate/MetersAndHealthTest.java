package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spring.TestApp;
import io.delaywheel.spring.actuate.Site.Answer;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

@Tag("ci")
class MetersAndHealthTest {
    private static final String ORDERS = "persistent://public/default/orders";

    private static TestApp app() {
        return Site.unsecured()
                .set("management.endpoints.web.exposure.include", "health,prometheus")
                .set("management.endpoint.health.show-details", "always")
                .set("management.endpoint.health.probes.enabled", true)
                .set("management.metrics.delay.refresh", "100ms");
    }

    private static Site start(TestApp app) {
        return new Site(app, "http://127.0.0.1:${local.server.port}/actuator");
    }

    @Test
    void metersExistFromTheStartAndCountWhatHappens() throws IOException {
        try (Site site = start(app().set("management.metrics.delay.max-destinations", 1)
                .set("spring.main.lazy-initialization", true))) {
            MeterRegistry meters = site.context.getBean(MeterRegistry.class);
            assertThat(site.get("/prometheus").body()).contains(metricsOfTheAlertRules());

            site.template.cancel(site.pending("orders", "cancelled"));
            site.message("orders").delay(Duration.ofDays(30)).send();
            site.overdue(site.message("orders"), 30);
            site.message("orders")
                    .at(Instant.now().minusSeconds(30))
                    .expires(Duration.ofSeconds(1))
                    .send();
            site.park(site.message("second"), "too large");
            site.publisher.answers.put(Destination.of("third"), PublishResult.unknown("timed out"));
            site.overdue(site.message("third"), 100);

            soon().untilAsserted(() -> {
                assertThat(meters.get("delay.scheduled").counters()).hasSize(2);
                assertThat(count(meters, "scheduled", ORDERS)).isEqualTo(4);
                assertThat(count(meters, "scheduled", "other")).isEqualTo(2);
                assertThat(count(meters, "delivered", ORDERS)).isEqualTo(1);
                assertThat(count(meters, "expired", ORDERS)).isEqualTo(1);
                assertThat(count(meters, "parked", "other")).isEqualTo(1);
                assertThat(count(meters, "failures", "other")).isPositive();
                assertThat(meters.get("delay.cancelled").counter().count()).isEqualTo(1);
                assertThat(gauge(meters, "pending", "level", "days")).isEqualTo(1);
                assertThat(gauge(meters, "pending.estimated", "level", "days")).isZero();
                assertThat(gauge(meters, "overdue.age", "flow", "free")).isGreaterThanOrEqualTo(100);
                assertThat(gauge(meters, "overdue.age", "flow", "paused")).isZero();
                assertThat(gauge(meters, "parked.waiting")).isEqualTo(1);
                assertThat(gauge(meters, "parked.estimated")).isZero();
                assertThat(gauge(meters, "shards.owned")).isEqualTo(64);
            });
            assertThat(awaitHealth(site, "DEGRADED", "stalled", "parked").body())
                    .contains("failed lately: timed out");
            assertThat(site.get("/prometheus").body())
                    .contains(
                            "delay_lateness_seconds_bucket{to=\"" + ORDERS + "\",le=\"5.0\"} 0",
                            "delay_lateness_seconds_bucket{to=\"" + ORDERS + "\",le=\"600.0\"} 1");
        }
    }

    @Test
    void aScrapeNeedsNoConnectionAndAFailedReadingShowsAsNoValue() throws SQLException {
        try (Site site = start(app().set("spring.datasource.hikari.maximum-pool-size", 2))) {
            MeterRegistry meters = site.context.getBean(MeterRegistry.class);
            soon().until(() -> gauge(meters, "shards.owned") == 64);

            HikariDataSource pool = site.context.getBean(HikariDataSource.class);
            try (Connection first = pool.getConnection();
                    Connection last = pool.getConnection()) {
                assertThat(first).isNotSameAs(last);
                assertThat(site.get("/prometheus").body()).contains("delay_shards_owned 64");
            }

            site.context.getBean(JdbcTemplate.class).execute("DROP TABLE delay_parked");
            soon().until(() -> Double.isNaN(gauge(meters, "shards.owned")));
            assertThat(site.get("/health/delay").body()).contains("DOWN", "The delay tables cannot be read");
        }
        soon().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("delay-gauges")));
    }

    @Test
    void healthExplainsItselfAndFailsNoProbe() {
        try (Site site = start(app())) {
            Destination orders = Destination.of("orders");
            awaitHealth(site, "UP");

            site.publisher.down.put(orders, "Connection refused");
            site.message("orders").name("waiting").delay(Duration.ZERO).send();
            assertThat(awaitHealth(site, "DEGRADED", "down").body()).contains(ORDERS, "Connection refused");
            for (String probe : List.of("", "/liveness", "/readiness")) {
                assertThat(site.get("/health" + probe).text("/status"))
                        .as(probe)
                        .isEqualTo("UP");
            }

            site.template.cancel("waiting");
            awaitHealth(site, "UP");
            site.publisher.down.clear();

            site.context.getBean(Engine.class).stop();
            site.overdue(site.message("orders"), 120);
            assertThat(awaitHealth(site, "DEGRADED", "unowned-shards", "stalled")
                            .body())
                    .contains("64 of 64 shards have no owner", "2 min");

            site.context.getBean(Operations.class).pause(orders);
            site.context.getBean(Engine.class).start();
            awaitHealth(site, "UP", "paused");
        }
    }

    private static Answer awaitHealth(Site site, String status, String... kinds) {
        return soon().until(
                        () -> site.get("/health/delay"),
                        health -> health.status() == 200
                                && health.text("/status").equals(status)
                                && health.json().findValuesAsText("kind").equals(List.of(kinds)));
    }

    private static List<String> metricsOfTheAlertRules() throws IOException {
        String manual = Files.readString(Path.of("../docs/alerts.yml"));
        List<String> names = manual.lines()
                .filter(line -> line.contains("expr:"))
                .flatMap(line -> Pattern.compile("delay_\\w+").matcher(line).results())
                .map(MatchResult::group)
                .toList();
        assertThat(names).isNotEmpty();
        return names;
    }

    private static double count(MeterRegistry meters, String name, String to) {
        return meters.get("delay." + name).tag("to", to).counter().count();
    }

    private static double gauge(MeterRegistry meters, String name, String... tags) {
        return meters.get("delay." + name).tags(tags).gauge().value();
    }

    @Test
    void aLoopThatHasStoppedTurningIsAFinding() {
        try (Site site = start(app().set("delay.lease", "2s"))) {
            site.publisher.gate = new CompletableFuture<>();
            site.message("orders").delay(Duration.ZERO).send();

            assertThat(awaitHealth(site, "DEGRADED", "unowned-shards", "stalled")
                            .body())
                    .contains("delay-delivery has made no progress", "ScriptedPublisher.publish");

            site.publisher.gate.complete(null);
            awaitHealth(site, "UP");
        }
    }
}
