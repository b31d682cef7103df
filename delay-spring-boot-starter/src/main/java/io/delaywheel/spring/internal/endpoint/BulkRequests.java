package io.delaywheel.spring.internal.endpoint;

import io.delaywheel.BulkChange;
import io.delaywheel.BulkJob;
import io.delaywheel.BulkOperations;
import io.delaywheel.Destination;
import io.delaywheel.MessageQuery;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Times;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** The endpoint's bulk work. A request works on its job for about a second, and the client repeats it until that is done. */
public final class BulkRequests {

    private static final long WORK_NS = 1_000_000_000L;

    private final BulkOperations bulk;

    public BulkRequests(BulkOperations bulk) {
        this.bulk = bulk;
    }

    JsonAnswer unfinished() {
        return JsonAnswer.of(
                "jobs", bulk.unfinished().stream().map(BulkRequests::describe).toList());
    }

    /** Each action takes the parts that it needs. */
    JsonAnswer perform(
            String action,
            MessageQuery query,
            @Nullable String job,
            @Nullable String by,
            @Nullable Destination target) {
        if ((by != null && !action.equals("bulk-shift")) || (target != null && !action.equals("bulk-redirect"))) {
            throw new IllegalArgumentException(
                    "Only bulk-shift takes by, and only bulk-redirect takes target. Check the action.");
        }
        return switch (action) {
            case "bulk-cancel" -> start(new BulkChange.Cancel(query));
            case "bulk-shift" ->
                start(new BulkChange.Shift(query, shift(given("by", by, "a duration such as 2h or -30m"))));
            case "bulk-redirect" ->
                start(new BulkChange.Redirect(wholeDestination(query), given("target", target, "the new topic")));
            case "bulk-discard" -> start(new BulkChange.Discard(wholeDestination(query)));
            case "bulk-count" -> work(bulk.count(id(job)), bulk::count, BulkJob::counted);
            case "bulk-run" -> work(bulk.change(id(job)), bulk::change, BulkJob::isDone);
            case "bulk-drop" -> {
                bulk.drop(id(job));
                yield JsonAnswer.of("job", job).with("dropped", true);
            }
            default ->
                throw new RefusedRequestException(
                        404,
                        "There is no action " + Text.quote(action)
                                + ". Use bulk-cancel, bulk-shift, bulk-redirect, bulk-discard, bulk-count, bulk-run or bulk-drop.");
        };
    }

    private JsonAnswer start(BulkChange change) {
        if (change.query().equals(MessageQuery.ALL)) {
            throw new IllegalArgumentException(
                    "The search is empty. Give id, name, tag, to, from or before. For the whole wheel, give from as 1970-01-01T00:00:00Z.");
        }
        return work(bulk.start(change), bulk::count, BulkJob::counted);
    }

    private static JsonAnswer work(BulkJob first, Function<String, BulkJob> step, Predicate<BulkJob> done) {
        long startedNs = System.nanoTime();
        BulkJob job = first;
        while (!done.test(job) && System.nanoTime() - startedNs < WORK_NS) {
            try {
                job = step.apply(job.id());
            } catch (IllegalStateException | DataAccessException e) {
                // What is committed must be answered and logged. The next request meets the failure again.
                break;
            }
        }
        return describe(job);
    }

    /** A narrower search would be ignored, and more changed than was meant. */
    static Destination wholeDestination(MessageQuery query) {
        Destination to = given("to", query.to(), "the destination");
        if (!query.equals(MessageQuery.ALL.withTo(to))) {
            throw new IllegalArgumentException(
                    "This action takes a whole destination. Give to, and no other part of a search.");
        }
        return to;
    }

    private static Duration shift(String text) {
        String bare = text.strip();
        return bare.startsWith("-") ? Times.duration(bare.substring(1)).negated() : Times.duration(bare);
    }

    private static String id(@Nullable String job) {
        return given("job", job, "the one that its start answered with");
    }

    private static <T> T given(String name, @Nullable T value, String what) {
        if (value == null) {
            throw new IllegalArgumentException("The parameter " + name + " is missing. Give " + what + ".");
        }
        return value;
    }

    private static JsonAnswer describe(BulkJob job) {
        BulkChange change = job.change();
        return JsonAnswer.of("job", job.id())
                .with("kind", change.getClass().getSimpleName().toLowerCase(Locale.ROOT))
                .with("query", MessageViews.describe(change.query()))
                .with(
                        "byMs",
                        change instanceof BulkChange.Shift shift ? shift.by().toMillis() : null)
                .with("target", change instanceof BulkChange.Redirect redirect ? redirect.to() : null)
                .with("operator", job.operator())
                .with("counted", job.counted())
                .with("selected", job.selected())
                .with("earliestDue", job.earliestDue())
                .with("changed", job.changed())
                .with("skipped", job.skipped())
                .with("done", job.isDone());
    }
}
