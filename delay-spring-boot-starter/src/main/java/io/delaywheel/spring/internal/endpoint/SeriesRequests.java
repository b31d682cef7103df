package io.delaywheel.spring.internal.endpoint;

import io.delaywheel.Page;
import io.delaywheel.Repeat;
import io.delaywheel.Scheduler;
import io.delaywheel.SeriesOperations;
import io.delaywheel.SeriesOutcome;
import io.delaywheel.StoredMessage;
import io.delaywheel.StoredSeries;
import io.delaywheel.internal.Text;
import org.jspecify.annotations.Nullable;

/** The endpoint's list of series, and its actions on one. */
public final class SeriesRequests {

    private final SeriesOperations series;
    private final Scheduler scheduler;

    public SeriesRequests(SeriesOperations series, Scheduler scheduler) {
        this.series = series;
        this.scheduler = scheduler;
    }

    /** The series of a name, those that are behind, or else a page of all. */
    JsonAnswer list(@Nullable String name, boolean behind, @Nullable String cursor, int size) {
        if (name != null) {
            return MessageViews.page(new Page(
                    scheduler.find(name).filter(found -> found.series() != null).stream()
                            .toList(),
                    null));
        }
        return MessageViews.page(behind ? new Page(series.listBehind(size), null) : series.list(cursor, size));
    }

    JsonAnswer perform(String action, String name) {
        return switch (action) {
            case "pause" -> answer(name, series.pause(name));
            case "resume" -> answer(name, series.resume(name));
            case "skip-next" -> answer(name, series.skipNext(name));
            case "send-now" ->
                JsonAnswer.of("outcome", SeriesOutcome.DONE)
                        .with(
                                "id",
                                series.sendNow(name)
                                        .orElseThrow(() -> missing(name))
                                        .id());
            default ->
                throw new RefusedRequestException(
                        404,
                        "There is no action " + Text.quote(action)
                                + " on a series. Use pause, resume, skip-next or send-now. To cancel or reschedule one, give its id.");
        };
    }

    private JsonAnswer answer(String name, SeriesOutcome outcome) {
        if (outcome == SeriesOutcome.NOT_FOUND) {
            throw missing(name);
        }
        return JsonAnswer.of("outcome", outcome)
                .with("due", scheduler.find(name).map(StoredMessage::due).orElse(null));
    }

    private static RefusedRequestException missing(String name) {
        return new RefusedRequestException(
                404, "No series has the name " + Text.quote(name) + ". It was cancelled or has ended.");
    }

    static JsonAnswer describe(StoredSeries series) {
        Repeat repeat = series.repeat();
        return JsonAnswer.of("rule", repeat.rule())
                .with("zone", repeat.zone())
                .with("until", repeat.until())
                .with("times", repeat.times())
                .with("ifMissed", repeat.ifMissed())
                .with("spreadMs", series.spread().toMillis())
                .with("paused", series.paused())
                .with("behind", series.behind())
                .with("next", series.next());
    }
}
