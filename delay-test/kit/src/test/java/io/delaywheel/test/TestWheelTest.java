package io.delaywheel.test;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.Destination;
import io.delaywheel.IfMissed;
import io.delaywheel.Operations;
import io.delaywheel.Repeat;
import io.delaywheel.spring.DelayTemplate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.ServiceStatus;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest
@AutoConfigureTestWheel
class TestWheelTest {

    private static final Destination MAIL = Destination.of("mail");

    @Autowired
    TestWheel wheel;

    @Autowired
    DelayTemplate template;

    @Autowired
    Operations operations;

    @Test
    void aMessageLeavesOnItsMillisecond() {
        template.send("mail", "hello", ofDays(30));

        wheel.advance(ofDays(30).minusMillis(1));
        assertThat(wheel).delivered().isEmpty();
        assertThat(wheel).pending("mail").singleElement().isDueIn(ofMillis(1));

        wheel.advance(ofMillis(1));
        assertThat(wheel).delivered("mail").singleElement().wasDeliveredAt(wheel.now());
    }

    @Test
    void aYearOfASeriesLeavesEachAtItsTime() {
        wheel.startAt(Instant.parse("2001-01-01T00:00:00Z"));
        Repeat daily = Repeat.cron("0 30 2 * * *", ZoneId.of("Europe/Paris"));
        List<Instant> times = daily.next(wheel.now(), 365);
        template.message("hello").to("mail").name("daily").repeat(daily).send();

        wheel.advance(ofDays(365));

        assertThat(wheel.delivered())
                .extracting(message -> message.deliveredAt().orElseThrow())
                .isEqualTo(times);
    }

    @Test
    void seriesLeaveAlikeWhetherOrNotTheClockStopsForEach() {
        List<List<String>> runs = new ArrayList<>();
        for (boolean stops : List.of(false, true)) {
            int before = wheel.delivered().size();
            wheel.startAt(Instant.parse(stops ? "2002-01-01T00:00:00Z" : "2001-01-01T00:00:00Z"));
            Instant start = wheel.now();
            if (stops) {
                operations.pause(Destination.of("another"));
            }
            for (IfMissed ifMissed : IfMissed.values()) {
                template.message("hello")
                        .to("mail")
                        .name(ifMissed.name())
                        .tag("t")
                        .expires(ofSeconds(1))
                        .spread(ofMinutes(5))
                        .repeat(Repeat.cron("0 0 */5 * * *", ZoneOffset.UTC).ifMissed(ifMissed))
                        .send();
            }
            template.send("mail", "single", ofDays(2));
            wheel.advance(ofDays(5));
            template.cancelTag("t");
            runs.add(wheel.delivered().stream()
                    .skip(before)
                    .map(one -> one.name()
                            + Duration.between(start, one.deliveredAt().orElseThrow())
                            + one.metadata().properties().get(Repeat.NUMBER_PROPERTY))
                    .toList());
        }

        assertThat(runs.get(0)).hasSizeGreaterThan(70).isEqualTo(runs.get(1));
    }

    @Test
    void aSeriesIsPendingOnceAsItsNextOccurrence() {
        template.message("hello")
                .to("mail")
                .name("often")
                .repeat(Repeat.every(ofSeconds(1), wheel.now()))
                .send();

        wheel.advance(ofMillis(2_500));

        assertThat(wheel).pending().singleElement().hasName("often").isDueIn(ofMillis(500));
    }

    @Test
    void theClockCannotStartAnewUnderStoredMessages() {
        template.send("mail", "hello", ofDays(1));

        assertThatIllegalStateException()
                .isThrownBy(() -> wheel.startAt(Instant.EPOCH))
                .withMessageContaining("Call startAt first");
    }

    @Test
    void oneAdvanceStopsAtTheDueTimesOfEveryLevel() {
        Instant start = wheel.now();
        List<Duration> delays = List.of(Duration.ZERO, ofSeconds(5), ofMinutes(20), ofHours(7), ofDays(400));
        delays.forEach(delay -> template.message("hello")
                .to("mail")
                .delay(delay)
                .expires(ofMillis(1))
                .send());

        wheel.advanceTo(start.plus(ofDays(500)));

        assertThat(wheel.delivered())
                .extracting(
                        message -> Duration.between(start, message.deliveredAt().orElseThrow()))
                .isEqualTo(delays);
        assertThat(wheel.now()).isEqualTo(start.plus(ofDays(500)));
    }

    @Test
    void messagesDueTogetherAreListedAsTheyWereScheduled() {
        List<String> payloads = List.of("h", "c", "a", "g", "e", "b", "f", "d");
        payloads.forEach(payload -> template.send("mail", payload, ofHours(1)));
        assertThat(wheel).pending().payloads(String.class).isEqualTo(payloads);

        wheel.advance(ofHours(1));

        assertThat(wheel).delivered().payloads(String.class).isEqualTo(payloads);
    }

    @Test
    void skippedTimeMakesMessagesLateOrExpired() {
        template.send("mail", "late", ofMinutes(1));
        template.message("stale")
                .to("mail")
                .delay(ofMinutes(1))
                .expires(ofMinutes(5))
                .send();

        wheel.skip(ofHours(1));

        assertThat(wheel).delivered().singleElement().hasPayload("late").wasDeliveredAt(wheel.now());
        assertThat(wheel).expired("mail").singleElement().hasPayload("stale");
    }

    @Test
    void aRateLimitSpreadsMessagesOverTheAdvance() {
        Instant due = wheel.now().plus(ofHours(1));
        operations.limitRate(MAIL, 0.5);
        for (int i = 0; i < 4; i++) {
            template.send("mail", i, due);
        }

        wheel.advance(ofDays(1));

        assertThat(wheel.delivered())
                .extracting(
                        message -> Duration.between(due, message.deliveredAt().orElseThrow()))
                .containsExactly(ofSeconds(0), ofSeconds(2), ofSeconds(4), ofSeconds(6));
    }

    @RepeatedTest(2)
    void eachTestStartsAfresh() {
        assertThat(wheel).pending().isEmpty();
        assertThat(wheel).delivered().isEmpty();
        assertThat(operations.flow(MAIL)).isEqualTo(Operations.Flow.FREE);
        assertThat(wheel.now()).isBeforeOrEqualTo(Instant.now());

        operations.pause(MAIL);
        operations.limitRate(MAIL, 1);
        template.message("held")
                .to("mail")
                .delay(ofHours(1))
                .name("the same name")
                .send();
        template.send("other", "free", ofHours(1));
        wheel.advance(ofDays(365));

        assertThat(wheel).pending().payloads(String.class).containsExactly("held");
        assertThat(wheel).delivered().payloads(String.class).containsExactly("free");
    }

    @Test
    void theApplicationsClockFollowsInItsOwnZone(@Autowired Clock clock) {
        wheel.advance(ofDays(3));

        assertThat(clock.instant())
                .isEqualTo(wheel.now())
                .isEqualTo(wheel.clock().instant());
        assertThat(clock.getZone().getId()).isEqualTo("Asia/Tokyo");
    }

    @Test
    void routesRunExceptThoseFromPulsar(@Autowired CamelContext camel, @Autowired ProducerTemplate producer) {
        producer.sendBody("direct:remind", "call back");

        assertThat(wheel).pending("reminders").singleElement().isDueIn(ofHours(2));
        assertThat(camel.getRouteController().getRouteStatus("timeouts")).isEqualTo(ServiceStatus.Stopped);
    }

    @Test
    void aDirectSendToPulsarFailsAtOnceAndNamesTheFix(@Autowired ProducerTemplate producer) {
        assertThatThrownBy(() -> producer.sendBody("pulsar:persistent://public/default/mail", "hello"))
                .hasStackTraceContaining("use @AutoConfigureLocalBroker");
    }

    @Test
    void theClockNeverGoesBack() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> wheel.advance(ofSeconds(-1)))
                .withMessageContaining("cannot go back by PT1S");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> wheel.skip(ofSeconds(-1)))
                .withMessageContaining("cannot go back by PT1S");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> wheel.advanceTo(Instant.EPOCH))
                .withMessageContaining("Start from wheel.now()");
    }

    @Nested
    class InATransaction {

        @Test
        @Transactional
        void messagesArePendingButTheClockWaitsForTheCommit() {
            template.send("mail", "hello", ofHours(1));
            assertThat(wheel).pending().hasSize(1);
            assertThatIllegalStateException()
                    .isThrownBy(() -> wheel.advance(ofHours(1)))
                    .withMessageContaining("TestTransaction.flagForCommit()");

            TestTransaction.flagForCommit();
            TestTransaction.end();
            wheel.advance(ofHours(1));

            assertThat(wheel).delivered().hasSize(1);
        }
    }
}
