package io.delaywheel.spring.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.IfMissed;
import io.delaywheel.Repeat;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SeriesEndpointTest {

    private static final Instant FIRST = Instant.parse("2090-01-31T08:00:00Z");

    private static Site site;

    @BeforeAll
    static void start() {
        site = new Site(
                Site.unsecured()
                        .set("management.endpoint.delay.access", "unrestricted")
                        .set("management.health.delay.stalled-after", "1s")
                        .set("management.metrics.delay.refresh", "1s"),
                "http://127.0.0.1:${local.server.port}/actuator");
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @BeforeEach
    void sendOne() {
        site.message("renewals")
                .name("renewal")
                .repeat(Repeat.every(Period.ofMonths(1), FIRST.atZone(ZoneId.of("Europe/Paris"))))
                .send();
    }

    @AfterEach
    void cancelIt() {
        site.template.cancel("renewal");
    }

    @Test
    void itIsListedWithItsRuleZoneAndNextTimes() {
        Site.Answer list = site.get("/delay/series");

        assertThat(List.of("name", "series/rule", "series/zone", "series/next/1", "series/next/2"))
                .map(field -> list.text("/messages/0/" + field))
                .containsExactly(
                        "renewal",
                        "every P1M from 2090-01-31T09:00",
                        "Europe/Paris",
                        "2090-02-28T08:00:00Z",
                        "2090-03-31T07:00:00Z");
    }

    @Test
    void itIsPausedAndResumed() {
        site.post("pause", Map.of("series", "renewal"));
        assertThat(site.get("/delay/series?name=renewal").text("/messages/0/series/paused"))
                .isEqualTo("true");

        assertThat(site.post("resume", Map.of("series", "renewal")).text("/outcome"))
                .isEqualTo("DONE");
    }

    @Test
    void aSkipAnswersWithTheNextTime() {
        assertThat(site.post("skip-next", Map.of("series", "renewal")).text("/due"))
                .isEqualTo("2090-02-28T08:00:00Z");
    }

    @Test
    void sendNowSendsOneMore() {
        DelayId id =
                DelayId.of(site.post("send-now", Map.of("series", "renewal")).text("/id"));

        Site.soon().until(() -> site.publisher.acknowledged.contains(id));
        assertThat(site.template.find("renewal").orElseThrow().due()).isEqualTo(FIRST);
    }

    @Test
    void aSkipWithoutASeriesSaysWhatIsMissing() {
        assertThat(site.post("skip-next", Map.of()).text("/error")).contains("Give its name as series");
    }

    @Test
    void anUnknownNameIsNotFound() {
        assertThat(site.post("pause", Map.of("series", "nobody")).status()).isEqualTo(404);
    }

    @Test
    void healthAndMetersShowASeriesThatIsBehind() {
        site.publisher.down.put(Destination.of("dead"), "Connection refused");
        site.message("dead")
                .name("late")
                .repeat(Repeat.every(Duration.ofSeconds(1), Instant.now().minusSeconds(40))
                        .ifMissed(IfMissed.ALL))
                .send();

        assertThat(site.get("/delay").json().findValuesAsText("kind")).contains("series-behind");
        assertThat(site.get("/delay/series?behind=true").json().findValuesAsText("name"))
                .containsExactly("late");
        Site.soon()
                .until(() -> site.context
                                .getBean(MeterRegistry.class)
                                .get("delay.series.behind")
                                .gauge()
                                .value()
                        == 1);

        site.publisher.down.clear();
        Site.soon().until(() -> site.get("/delay").text("/series/behind/value").equals("0"));
        site.template.cancel("late");
    }
}
