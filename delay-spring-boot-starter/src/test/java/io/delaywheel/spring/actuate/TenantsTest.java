package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.engine.Engine;
import io.delaywheel.spring.DelayedSend;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.annotation.Transactional;

/** An application on a routing data source with three targets, of which one is down. It has no setting for them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("ci")
class TenantsTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private Site site;

    static class Databases {
        @Bean
        DataSource dataSource() {
            AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return TENANT.get();
                }
            };
            DataSource acme = h2("");
            router.setTargetDataSources(Map.of(
                    "acme", acme, Site.HOSTILE.substring(0, 30), h2(""), "lost", h2(";IFEXISTS=TRUE"), "zeta", h2("")));
            router.setDefaultTargetDataSource(acme);
            return router;
        }

        private static DataSource h2(String options) {
            return new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1" + options);
        }
    }

    static class Orders {
        @Transactional
        @DelayedSend(to = "timeouts", delay = "#{#delay}", name = "#order")
        public String place(String order, Duration delay) {
            return order;
        }
    }

    @BeforeAll
    void start() {
        site = new Site(
                Site.unsecured(Databases.class, Orders.class)
                        .set("management.endpoint.delay.access", "unrestricted")
                        .set("management.endpoint.health.show-details", "always")
                        .set("management.health.db.enabled", false)
                        .set("management.metrics.delay.refresh", "200ms")
                        .set("management.metrics.delay.max-wheels", 3),
                "http://127.0.0.1:${local.server.port}/actuator");
    }

    @AfterAll
    void stop() {
        site.close();
    }

    private void place(String tenant, String order, Duration delay) {
        TENANT.set(tenant);
        try {
            site.context.getBean(Orders.class).place(order, delay);
        } finally {
            TENANT.remove();
        }
    }

    @Test
    void eachTenantIsDeliveredFromAndMeteredUnderBoundedTags() {
        MeterRegistry meters = site.context.getBean(MeterRegistry.class);

        place("acme", "now", Duration.ZERO);
        place("zeta", "now", Duration.ZERO);

        soon().until(() -> site.publisher.acknowledged.size() == 2);
        soon().ignoreExceptions().untilAsserted(() -> {
            assertThat(meters.get("delay.wheel.delivered").counters().stream()
                            .mapToDouble(Counter::count)
                            .sum())
                    .isEqualTo(2);
            assertThat(meters.get("delay.wheels").tag("status", "down").gauge().value())
                    .isEqualTo(1);
            assertThat(meters.get("delay.wheels").tag("status", "up").gauge().value())
                    .isEqualTo(3);
        });
        assertThat(meters.get("delay.wheel.pending").gauges())
                .extracting(gauge -> gauge.getId().getTag("wheel"))
                .hasSize(4)
                .contains("other");
    }

    @Test
    void oneDatabaseThatIsDownDegradesTheWhole() {
        soon().untilAsserted(() -> {
            assertThat(site.get("/health").status()).isEqualTo(200);
            Site.Answer health = site.get("/health/delay");
            assertThat(health.text("/status")).isEqualTo("DEGRADED");
            assertThat(health.text("/details/wheels/0/name")).isEqualTo("lost");
            assertThat(health.text("/details/wheels/0/error")).contains("cannot be opened");
            assertThat(health.text("/details/wheelsByStatus/UP")).isEqualTo("3");
        });
    }

    @Test
    void aRequestNamesItsWheel() {
        place("acme", "both", Duration.ofHours(1));
        place("zeta", "both", Duration.ofHours(1));
        String id = site.get("/delay/messages?wheel=zeta&name=both").text("/messages/0/id");

        assertThat(site.post("cancel", Map.of("wheel", "zeta", "id", id)).text("/outcome"))
                .isEqualTo("CANCELLED");

        assertThat(site.get("/delay/messages?wheel=zeta&name=both").json().get("messages"))
                .isEmpty();
        assertThat(site.get("/delay/messages?wheel=acme&name=both").json().get("messages"))
                .hasSize(1);
        assertThat(site.get("/delay/messages?name=both").text("/wheel")).isEqualTo("acme");
        assertThat(site.get("/delay/messages?wheel=nobody").text("/error")).contains("no wheel for", "acme");
        assertThat(site.get("/delay/summary?wheel=lost").status()).isEqualTo(503);
        assertThat(site.get("/delay/wheels?filter=ZE").json().get("wheels").findValuesAsText("name"))
                .containsExactly("zeta");
    }

    @Test
    void theDashboardShowsTheWholeAndActsOnOneWheel() {
        place("zeta", "on the page", Duration.ofHours(1));
        try (Browser browser = new Browser()) {
            browser.driver.get(site.actuator + "/delay/dashboard");
            browser.awaitText("#wheels", "4 wheels, 3 up", "<img src=x");
            browser.awaitText("#wheels [data-key=lost]", "Down");

            browser.click("#wheels [data-key=zeta] a");
            browser.awaitText("#wheel-name", "zeta");
            browser.awaitText("#results", "on the page");
            browser.click("[aria-label='Cancel: on the page']");
            browser.click("#confirm-yes:not([aria-disabled])");

            soon().until(() -> site.context
                    .getBean(Engine.class)
                    .wheel("zeta")
                    .scheduler()
                    .find("on the page")
                    .isEmpty());
            assertThat(browser.count("#wheels img")).isZero();
        }
    }
}
