package io.delaywheel.samples.subscriptions;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "spring.datasource.url=jdbc:h2:mem:subscriptions")
@AutoConfigureTestWheel(start = "2027-01-31T00:00:00Z")
@Tag("ci")
class SubscriptionsTest {

    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");
    private static final ZonedDateTime START =
            LocalDateTime.parse("2027-01-31T09:00").atZone(NEW_YORK);

    @Autowired
    Subscriptions subscriptions;

    @Autowired
    TestWheel wheel;

    private List<LocalDateTime> localTimes() {
        return wheel.delivered().stream()
                .map(message -> LocalDateTime.ofInstant(message.due(), NEW_YORK))
                .toList();
    }

    @Test
    void theThirtyFirstComesBackAfterFebruary() {
        subscriptions.subscribe("ada", "basic", START);

        wheel.advance(Duration.ofDays(90));

        assertThat(localTimes()).extracting(LocalDateTime::getDayOfMonth).containsExactly(31, 28, 31, 30);
    }

    @Test
    void aYearOfDigestsKeepsItsLocalTime() {
        subscriptions.liveIn("ada", NEW_YORK);

        wheel.advance(Duration.ofDays(365));

        assertThat(localTimes()).hasSize(365).allMatch(time -> time.getHour() == 8 && time.getMinute() < 10);
    }

    @Test
    void aNewPlanHoldsFromTheNextRenewal() {
        subscriptions.subscribe("ada", "basic", START);
        wheel.advance(Duration.ofDays(10));

        subscriptions.subscribe("ada", "gold", START);
        wheel.advance(Duration.ofDays(20));

        assertThat(wheel)
                .delivered("renewals")
                .payloads(Subscriptions.Renewal.class)
                .extracting(Subscriptions.Renewal::plan)
                .containsExactly("basic", "gold");
    }

    @Test
    void downtimeCostsNoRenewalAndSendsOneDigest() {
        subscriptions.subscribe("ada", "basic", START);
        subscriptions.liveIn("ada", NEW_YORK);

        wheel.skip(Duration.ofDays(40));

        assertThat(wheel).delivered("renewals").hasSize(2);
        assertThat(wheel).delivered("digests").hasSize(1);
    }

    @Test
    void aFreeMonthIsNotCharged() {
        subscriptions.subscribe("ada", "basic", START);

        subscriptions.giveAFreeMonth("ada");

        assertThat(wheel)
                .pending("renewals")
                .singleElement()
                .isDueAt(START.plusMonths(1).toInstant());
    }

    @Test
    void theDigestStopsAndTheRenewalsGoOn() {
        subscriptions.subscribe("ada", "basic", START);
        subscriptions.liveIn("ada", NEW_YORK);

        subscriptions.stopDigest("ada");
        wheel.advance(Duration.ofDays(5));

        assertThat(wheel).delivered().singleElement().hasName("renewal:ada");
    }

    @Test
    void aCustomerWhoLeavesGetsNothingMore() {
        subscriptions.subscribe("ada", "basic", START);
        subscriptions.liveIn("ada", NEW_YORK);

        subscriptions.leave("ada");
        wheel.advance(Duration.ofDays(60));

        assertThat(wheel).delivered().isEmpty();
    }
}
