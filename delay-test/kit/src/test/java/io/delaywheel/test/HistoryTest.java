package io.delaywheel.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.BulkChange;
import io.delaywheel.BulkJob;
import io.delaywheel.BulkOperations;
import io.delaywheel.DelayId;
import io.delaywheel.Ending;
import io.delaywheel.Fate;
import io.delaywheel.History;
import io.delaywheel.Repeat;
import io.delaywheel.spring.DelayTemplate;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "delay.history.retention=90d")
@AutoConfigureTestWheel
class HistoryTest {

    @Autowired
    TestWheel wheel;

    @Autowired
    DelayTemplate delayTemplate;

    @RepeatedTest(2)
    void eachTestHasItsOwnHistoryByTheSteppedClock() {
        wheel.startAt(Instant.parse("2001-01-01T00:00:00Z"));
        Repeat daily = Repeat.cron("@daily", ZoneOffset.UTC);
        delayTemplate
                .message("hello")
                .to("mail")
                .name("daily")
                .tag("customer:1")
                .repeat(daily)
                .send();
        DelayId cancelled =
                delayTemplate.send("mail", "never", Duration.ofDays(1)).id();
        delayTemplate.cancel(cancelled);

        wheel.advance(Duration.ofDays(2));

        assertThat(wheel.history("daily"))
                .extracting(Ending::at)
                .containsExactly(wheel.now(), wheel.now().minus(Duration.ofDays(1)));
        assertThat(wheel.historyOfTag("customer:1").completeSince()).contains(Instant.parse("2001-01-01T00:00:00Z"));
        assertThat(wheel.history(cancelled)).extracting(Ending::fate).containsExactly(Fate.CANCELLED);
    }

    @Test
    void theManualsQuestionIsAnswered() {
        String orderId = "A-1";
        delayTemplate
                .message("late")
                .to("mail")
                .name("timeout:" + orderId)
                .delay(Duration.ofHours(1))
                .send();
        wheel.advance(Duration.ofHours(1));

        History endings = delayTemplate.history("timeout:" + orderId);
        boolean wentOut = !endings.isEmpty() && endings.get(0).fate() == Fate.DELIVERED;

        assertThat(wentOut).isTrue();
    }

    @Test
    void theManualsRedirectMovesWhatIsPending(@Autowired BulkOperations bulk) {
        delayTemplate.send("orders", "hello", Duration.ofHours(1));
        List<Long> changed = new ArrayList<>();

        BulkJob job = bulk.prepare(
                new BulkChange.Redirect(delayTemplate.destination("orders"), delayTemplate.destination("orders-v2")));
        bulk.run(job.id(), progress -> changed.add(progress.changed()));

        wheel.advance(Duration.ofHours(1));
        assertThat(changed).containsExactly(job.selected());
        assertThat(wheel).delivered("orders-v2").hasSize(1);
    }
}
