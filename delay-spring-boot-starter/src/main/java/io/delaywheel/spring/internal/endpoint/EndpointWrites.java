package io.delaywheel.spring.internal.endpoint;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Operations;
import io.delaywheel.Operations.Overtaken;
import io.delaywheel.Operations.ParkedCount;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Times;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The endpoint's writes. */
public final class EndpointWrites {

    private final Scheduler scheduler;
    private final Operations operations;

    /** What a write was given. Each action takes the parts that it needs. */
    record Request(
            @Nullable DelayId id,
            @Nullable Destination to,
            @Nullable String at,
            @Nullable String delay,
            @Nullable String outOfOrder,
            @Nullable String perSecond) {}

    public EndpointWrites(Scheduler scheduler, Operations operations) {
        this.scheduler = scheduler;
        this.operations = operations;
    }

    JsonAnswer perform(String action, Request request) {
        return switch (action) {
            case "cancel" -> cancel(id(request));
            case "reschedule" -> reschedule(id(request), due(request));
            case "send-now" -> reschedule(id(request), Due.after(Duration.ZERO));
            case "retry" ->
                parked(
                        request,
                        id -> operations.retryParked(id, overtaken(request)),
                        to -> operations.retryParked(to, overtaken(request)));
            case "discard" -> parked(request, operations::discardParked, operations::discardParked);
            case "pause" -> flow(request, operations::pause);
            case "resume" -> flow(request, operations::resume);
            case "limit-rate" -> flow(request, to -> operations.limitRate(to, rate(request.perSecond())));
            case "remove-rate-limit" -> flow(request, operations::removeRateLimit);
            case "skip-next" -> throw new IllegalArgumentException("The series is missing. Give its name as series.");
            default ->
                throw new RefusedRequestException(
                        404,
                        "There is no action " + Text.quote(action)
                                + ". Use cancel, reschedule, send-now, retry, discard, pause, resume, limit-rate, remove-rate-limit, skip-next, or one that starts with bulk-.");
        };
    }

    private JsonAnswer cancel(DelayId id) {
        CancelOutcome outcome = scheduler.cancel(id);
        return switch (outcome) {
            case CANCELLED -> JsonAnswer.of("outcome", outcome);
            case TOO_LATE -> throw tooLate(id);
            case NOT_FOUND -> throw MessageViews.missing(id);
        };
    }

    private JsonAnswer reschedule(DelayId id, Due due) {
        RescheduleOutcome outcome = scheduler.reschedule(id, due, null);
        return switch (outcome) {
            case RESCHEDULED ->
                JsonAnswer.of("outcome", outcome)
                        .with("due", scheduler.find(id).map(StoredMessage::due).orElse(null));
            case TOO_LATE -> throw tooLate(id);
            case NOT_FOUND -> throw MessageViews.missing(id);
        };
    }

    private JsonAnswer parked(
            Request request, Function<DelayId, ParkedCount> one, Function<Destination, ParkedCount> all) {
        DelayId id = request.id();
        Destination to = request.to();
        ParkedCount count;
        if (id != null && to == null) {
            count = one.apply(id);
            if (count.changed() + count.skippedKeyed() == 0) {
                throw scheduler.find(id).isPresent()
                        ? new RefusedRequestException(409, "Message " + Text.quote(id) + " is not parked.")
                        : MessageViews.missing(id);
            }
        } else if (to != null && id == null) {
            count = all.apply(to);
        } else {
            throw new IllegalArgumentException(
                    "Give either id for one parked message, or to for all of a destination.");
        }
        return JsonAnswer.of("changed", count.changed()).with("skippedKeyed", count.skippedKeyed());
    }

    private JsonAnswer flow(Request request, Consumer<Destination> change) {
        Destination to = request.to();
        if (to == null) {
            throw new IllegalArgumentException(
                    "The destination is missing. Give a topic name as to, or the name of a series as series.");
        }
        change.accept(to);
        Operations.Flow flow = operations.flow(to);
        return JsonAnswer.of("to", to).with("paused", flow.paused()).with("perSecond", flow.perSecond());
    }

    private static double rate(@Nullable String text) {
        try {
            return new BigDecimal(String.valueOf(text).strip()).doubleValue();
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(
                    "perSecond is " + Text.quote(text) + ". Give a number, such as 200 or 0.5.", e);
        }
    }

    private static DelayId id(Request request) {
        if (request.id() == null) {
            throw new IllegalArgumentException("The id is missing. Give the id of a message.");
        }
        return request.id();
    }

    private static Due due(Request request) {
        if ((request.at() == null) == (request.delay() == null)) {
            throw new IllegalArgumentException("Give either at, such as 2030-01-31T09:00:00Z, or delay, such as 30m.");
        }
        return request.at() != null ? Due.at(Times.instant(request.at())) : Due.after(Times.duration(request.delay()));
    }

    private static Overtaken overtaken(Request request) {
        return flag("outOfOrder", request.outOfOrder()) ? Overtaken.SEND_OUT_OF_ORDER : Overtaken.SKIP_KEYED;
    }

    static boolean flag(String name, @Nullable String text) {
        return switch (text == null ? "false" : text) {
            case "true" -> true;
            case "false" -> false;
            default -> throw new IllegalArgumentException(name + " is " + Text.quote(text) + ". Give true or false.");
        };
    }

    private static RefusedRequestException tooLate(DelayId id) {
        return new RefusedRequestException(
                409, "It is too late: a publish of " + Text.quote(id) + " was already attempted.");
    }
}
