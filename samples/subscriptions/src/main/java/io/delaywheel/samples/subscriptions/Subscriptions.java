package io.delaywheel.samples.subscriptions;

import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import io.delaywheel.SeriesOperations;
import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedSend;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Two series for each customer. A consumer of each topic does the charging and the mailing. */
@Service
@Transactional
public class Subscriptions {

    public record Renewal(String customer, String plan) {}

    public record Digest(String customer) {}

    private final DelayTemplate delayTemplate;
    private final SeriesOperations series;

    public Subscriptions(DelayTemplate delayTemplate, SeriesOperations series) {
        this.delayTemplate = delayTemplate;
        this.series = series;
    }

    /** No renewal may be left out. Another plan, with the same start, holds from the next one. */
    @DelayedSend(
            to = "renewals",
            at = "#start",
            every = "P1M",
            ifMissed = IfMissed.ALL,
            name = "'renewal:' + #customer",
            tag = "#customer",
            ifPending = IfPending.REPLACE)
    public Renewal subscribe(String customer, String plan, ZonedDateTime start) {
        return new Renewal(customer, plan);
    }

    /** After downtime one digest will do. The spread keeps a zone's customers from getting theirs in the same second. */
    @DelayedSend(
            to = "digests",
            cron = "0 0 8 * * *",
            zone = "#zone",
            spread = "10m",
            name = "'digest:' + #customer",
            tag = "#customer",
            ifPending = IfPending.REPLACE)
    public Digest liveIn(String customer, ZoneId zone) {
        return new Digest(customer);
    }

    public void giveAFreeMonth(String customer) {
        series.skipNext("renewal:" + customer);
    }

    @CancelDelayed(name = "'digest:' + #customer")
    public void stopDigest(String customer) {}

    public void leave(String customer) {
        delayTemplate.cancelTag(customer);
    }
}
