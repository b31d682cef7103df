package io.delaywheel.contract;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Repeat;
import io.delaywheel.StoredSeries;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;

/** What the cases of series share. The clock starts at 10:15:20 UTC. */
abstract class WithSeries extends Cases {

    static final Duration MINUTE = Duration.ofMinutes(1);
    static final Duration HOUR = Duration.ofHours(1);
    static final Duration MILLI = Duration.ofMillis(1);
    static final Repeat HOURLY = Repeat.cron("0 0 * * * *", ZoneOffset.UTC);

    WithSeries(TestDatabase database) {
        super(database);
    }

    static DelayedMessage.Builder series(Repeat repeat) {
        return series("a", repeat);
    }

    static DelayedMessage.Builder series(String text, Repeat repeat) {
        return DelayedMessage.series(ORDERS, repeat, payload(text)).name("s");
    }

    /** A time on the clock's first day. */
    static Instant at(String time) {
        return Instant.parse("2030-01-31T" + time + ":00Z");
    }

    void jumpTo(String time) {
        clock.set(at(time));
        engine.step();
    }

    /** Stops at each quarter of an hour, as a running application would. */
    void runTo(String time) {
        while (clock.instant().isBefore(at(time))) {
            clock.set(Instant.ofEpochSecond((clock.instant().getEpochSecond() / 900 + 1) * 900));
            engine.step();
        }
    }

    static long number(Delivery message) {
        return Long.parseLong(message.metadata().properties().get(Repeat.NUMBER_PROPERTY));
    }

    static Instant nominal(Delivery message) {
        return Instant.ofEpochMilli(
                Long.parseLong(message.metadata().properties().get(Repeat.NOMINAL_PROPERTY)));
    }

    /** What was published, each as its payload and due time, such as {@code a 11:00}. */
    List<String> sent() {
        return outbox.published.stream()
                .map(one -> Outbox.text(one) + " "
                        + one.due().atOffset(ZoneOffset.UTC).toLocalTime())
                .toList();
    }

    StoredSeries stored() {
        return scheduler.find("s").orElseThrow().series();
    }
}
