package io.delaywheel.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.IfMissed;
import io.delaywheel.Repeat;
import io.delaywheel.StoredSeries;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeriesEndpointTest extends EndpointFixture {

    private static final ZoneId PARIS = ZoneId.of("Europe/Paris");
    private static final ZonedDateTime FIRST =
            LocalDateTime.parse("2090-01-31T09:00").atZone(PARIS);
    private static final String URI = "delay:t?name=s&ifPending=REPLACE";

    private static StoredSeries send(String options, Map<String, Object> headers) {
        wheel.cancel("s");
        template.sendBodyAndHeaders(URI + options, "v", headers);
        return wheel.find("s").orElseThrow().series();
    }

    @Test
    void theOptionsGiveAWholeRule() {
        StoredSeries series = send(
                "&cron=0 0 8 * * mon-fri&zone=europe/paris&until=2090-01-01T00:00Z&times=12&ifMissed=all&spread=20m",
                Map.of());

        assertThat(series.repeat())
                .isEqualTo(Repeat.cron("0 0 8 * * MON-FRI", PARIS)
                        .until(Instant.parse("2090-01-01T00:00:00Z"))
                        .times(12)
                        .ifMissed(IfMissed.ALL));
        assertThat(series.spread()).isEqualTo(Duration.ofMinutes(20));
    }

    @Test
    void aHeaderGivesEachCustomersZone() {
        assertThat(send("&cron=@daily&zone=UTC", Map.of(DelayHeaders.ZONE, TimeZone.getTimeZone(PARIS)))
                        .repeat())
                .isEqualTo(Repeat.cron("@daily", PARIS));
    }

    @Test
    void aRuleInAHeaderWinsOverTheEndpointsDelay() {
        Repeat repeat = Repeat.every(Period.ofMonths(1), FIRST).ifMissed(IfMissed.SKIP);

        assertThat(send("&delay=5m", Map.of(DelayHeaders.REPEAT, repeat)).repeat())
                .isEqualTo(repeat);
    }

    @ParameterizedTest
    @CsvSource({
        "P1M, P1M",
        "p1m, P1M",
        "1 month, P1M",
        "3mo, P3M",
        "1y, P1Y",
        "2 weeks, P14D",
        "1d, P1D",
        "15m, PT15M",
        "PT24H, PT24H",
        "1d12h, PT36H"
    })
    void daysAndLongerFollowTheCalendarOfTheFirstTime(String typed, String meant) {
        Repeat repeat = send("", Map.of(DelayHeaders.EVERY, typed, DelayHeaders.AT, FIRST))
                .repeat();

        assertThat(repeat)
                .isEqualTo(
                        meant.startsWith("PT")
                                ? Repeat.every(Duration.parse(meant), FIRST.toInstant())
                                : Repeat.every(Period.parse(meant), FIRST));
    }

    @Test
    void aZoneGivesAnInstantItsCalendar() {
        assertThat(send("&every=P1M&zone=Europe/Paris", Map.of(DelayHeaders.AT, FIRST.toInstant()))
                        .repeat())
                .isEqualTo(Repeat.every(Period.ofMonths(1), FIRST));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            &cron=0 8 * * *&zone=UTC             | false | Write '0 0 8 * * *'
            &cron=@daily                         | false | cron needs a zone
            &cron=@daily&zone=PST                | false | such as Europe/Paris
            &cron=@daily&zone=UTC&delay=5m       | false | leave delay out
            &cron=@daily&zone=UTC                | true  | leave at out
            &cron=@daily&zone=UTC&every=1h       | false | Give one rule
            &cron=@daily&zone=UTC&times=0        | false | a whole number from 1
            &every=1h                            | false | needs a first time
            &every=500ms                         | true  | one second or more
            &every=monthly                       | true  | 1mo, 1y or P1M
            &every=1M                            | true  | minutes or months
            &every=P1M                           | true  | at has no zone
            &every=24h&zone=Europe/Paris         | true  | Write P1D
            &delay=5m&times=3                    | false | belongs to a series
            """)
    void aBadRuleIsRefusedWithItsFix(String options, boolean withAt, String fix) {
        assertThatThrownBy(() -> send(options, withAt ? Map.of(DelayHeaders.AT, FIRST.toInstant()) : Map.of()))
                .hasStackTraceContaining(fix);
        assertThat(wheel.find("s")).isEmpty();
    }
}
