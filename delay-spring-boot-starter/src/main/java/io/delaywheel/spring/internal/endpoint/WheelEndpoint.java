package io.delaywheel.spring.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.DelayId;
import io.delaywheel.Limits;
import io.delaywheel.MessageQuery;
import io.delaywheel.NoWheelException;
import io.delaywheel.Operator;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Times;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.Principal;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.lang.Nullable;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;
import org.springframework.util.StringUtils;

/** The actuator endpoint {@code delay} and its dashboard. */
// Spring's Nullable is the one that marks an optional parameter under both Spring Boot 3 and 4. Parameters are text,
// so that a bad one gets an answer that names its cause.
@WebEndpoint(id = WheelEndpoint.ID, defaultAccess = Access.READ_ONLY)
public final class WheelEndpoint {

    public static final String ID = "delay";

    /** Operators route the record of writes by this name. */
    private static final Logger log = LoggerFactory.getLogger("io.delaywheel.spring.actuate.WheelEndpoint");

    private static final Pattern FILE = Pattern.compile("[a-z]+\\.(html|js|css)");
    private static final int DEFAULT_PAGE_SIZE = 50;
    private static final int MOST_OF_A_NAME = 400;
    static final String BULK = "bulk-";

    private final WheelViews summary;
    private final MessageViews messages;
    private final EndpointWrites actions;
    private final SeriesRequests series;
    private final BulkRequests bulk;
    private final CheckpointRequests checkpoints;
    private final TenantViews tenants;
    private final WriteGuard guard;
    private final DestinationResolver destinations;
    private final DelayEndpointProperties properties;

    public WheelEndpoint(
            WheelViews summary,
            MessageViews messages,
            EndpointWrites actions,
            SeriesRequests series,
            BulkRequests bulk,
            CheckpointRequests checkpoints,
            TenantViews tenants,
            WriteGuard guard,
            DestinationResolver destinations,
            DelayEndpointProperties properties) {
        this.summary = summary;
        this.messages = messages;
        this.actions = actions;
        this.series = series;
        this.bulk = bulk;
        this.checkpoints = checkpoints;
        this.tenants = tenants;
        this.guard = guard;
        this.destinations = destinations;
        this.properties = properties;
    }

    /** What is stored, what is late, and why. */
    @ReadOperation
    public WebEndpointResponse<Object> summary() {
        return answer(null, () -> summary.summary(null, 0, null));
    }

    /** One of the views, each of which takes the parameters that it needs. */
    @ReadOperation(produces = {"application/json", "text/html"})
    public WebEndpointResponse<Object> view(
            SecurityContext security,
            @Selector String view,
            @Nullable String wheel,
            @Nullable String id,
            @Nullable String name,
            @Nullable String tag,
            @Nullable String to,
            @Nullable String from,
            @Nullable String before,
            @Nullable String range,
            @Nullable String behind,
            @Nullable String filter,
            @Nullable String offset,
            @Nullable String cursor,
            @Nullable String size) {
        if (view.equals("dashboard")) {
            return file("index.html");
        }
        return answer(view.equals("access") ? null : wheel, () -> switch (view) {
            case "wheels" -> tenants.page(filter, offset(offset), Checks.pageSize(pageSize(size)));
            case "summary" ->
                summary.summary(filter, offset(offset), size == null ? null : Checks.pageSize(pageSize(size)));
            case "timeline" -> summary.timeline(range, from);
            case "breakdown" -> summary.breakdown(read(from, Times::instant), read(before, Times::instant));
            case "messages" -> messages.search(query(id, name, tag, to, from, before), cursor, pageSize(size));
            case "history" -> messages.history(query(id, name, tag, to, from, before), cursor, pageSize(size));
            case "message" ->
                messages.one(
                        DelayId.of(Checks.label("id", id)),
                        properties.showValues().isShown(security, properties.roles()));
            case "parked" -> messages.parked(read(to, destinations::resolve), cursor, pageSize(size));
            case "series" -> series.list(name, EndpointWrites.flag("behind", behind), cursor, pageSize(size));
            case "checkpoints" -> checkpoints.list();
            case "bulk" -> bulk.unfinished();
            case "access" ->
                guard.access().with("namespace", destinations.namespace()).with("tenants", tenants.exist());
            default ->
                throw new RefusedRequestException(
                        404,
                        "There is no view " + Text.quote(view)
                                + ". Use dashboard, wheels, summary, timeline, breakdown, messages, message, history, parked, series, bulk, checkpoints or access.");
        });
    }

    /** A script or style sheet of the dashboard. */
    @ReadOperation(produces = {"text/javascript", "text/css"})
    public WebEndpointResponse<Object> asset(@Selector String view, @Selector String file) {
        return view.equals("assets") && !file.endsWith(".html") ? file(file) : new WebEndpointResponse<>(404);
    }

    /** One of the actions, each of which takes the parameters that it needs. */
    @WriteOperation
    public WebEndpointResponse<Object> write(
            SecurityContext security,
            @Selector String action,
            @Nullable String wheel,
            @Nullable String id,
            @Nullable String series,
            @Nullable String to,
            @Nullable String at,
            @Nullable String delay,
            @Nullable String outOfOrder,
            @Nullable String perSecond,
            @Nullable String name,
            @Nullable String tag,
            @Nullable String from,
            @Nullable String before,
            @Nullable String job,
            @Nullable String by,
            @Nullable String target) {
        return answer(action.equals("access") ? null : wheel, () -> {
            guard.check();
            // Only a write shows whether the host's security lets this user write.
            if (action.equals("access")) {
                return JsonAnswer.of("writable", true);
            }
            if (series != null && (id != null || to != null || action.startsWith(BULK))) {
                throw new IllegalArgumentException("Give series alone, without id or to, and not for bulk work.");
            }
            if (!action.startsWith(BULK) && id == null && to != null) {
                BulkRequests.wholeDestination(query(null, name, tag, to, from, before));
            }
            Principal user = security.getPrincipal();
            String operator = user == null || !StringUtils.hasText(user.getName())
                    ? "an unnamed user"
                    : Text.oneLine(user.getName());
            JsonAnswer result = Operator.act(StringUtils.truncate(operator, MOST_OF_A_NAME), () -> {
                if (series != null) {
                    return this.series.perform(action, series);
                }
                if (action.endsWith("-checkpoint")) {
                    return checkpoints.perform(action, name);
                }
                return action.startsWith(BULK)
                        ? bulk.perform(
                                action,
                                query(id, name, tag, to, from, before),
                                job,
                                by,
                                read(target, destinations::resolve))
                        : actions.perform(
                                action,
                                new EndpointWrites.Request(
                                        read(id, DelayId::of),
                                        read(to, destinations::resolve),
                                        at,
                                        delay,
                                        outOfOrder,
                                        perSecond));
            });
            log.info(
                    "{} of {}{} by {}: {}",
                    action,
                    series != null
                            ? "the series " + Text.quote(series)
                            : action.startsWith(BULK) ? "a job" : Text.quote(id != null ? id : to != null ? to : name),
                    wheel == null ? "" : " in the wheel " + Text.quote(wheel),
                    user == null ? operator : Text.quote(operator),
                    Text.oneLine(result.fields().toString()));
            return result;
        });
    }

    private MessageQuery query(
            @Nullable String id,
            @Nullable String name,
            @Nullable String tag,
            @Nullable String to,
            @Nullable String from,
            @Nullable String before) {
        return new MessageQuery(
                read(id, DelayId::of),
                name,
                tag,
                read(to, destinations::resolve),
                read(from, Times::instant),
                read(before, Times::instant));
    }

    private static int offset(@Nullable String offset) {
        if (offset != null && !offset.matches("\\d{1,9}")) {
            throw new IllegalArgumentException(
                    "The offset is " + Text.quote(offset) + ". Give zero or a whole number above.");
        }
        return offset == null ? 0 : Integer.parseInt(offset);
    }

    @Nullable
    private static <T> T read(@Nullable String text, Function<String, T> reader) {
        return text == null ? null : reader.apply(text);
    }

    private static int pageSize(@Nullable String size) {
        try {
            return size == null ? DEFAULT_PAGE_SIZE : Integer.parseInt(size);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(
                    "The page size is " + Text.quote(size) + ". Give a number from 1 to " + Limits.MAX_PAGE_SIZE + ".",
                    e);
        }
    }

    private WebEndpointResponse<Object> answer(@Nullable String wheel, Supplier<JsonAnswer> work) {
        try {
            return json(200, tenants.within(wheel, work));
        } catch (NoWheelException e) {
            return json(
                    400,
                    JsonAnswer.of(
                            "error",
                            wheel != null
                                    ? e.getMessage()
                                    : "There are several wheels. Add the parameter wheel; /wheels lists the names."));
        } catch (IllegalArgumentException e) {
            return json(400, JsonAnswer.of("error", e.getMessage()));
        } catch (RefusedRequestException e) {
            return json(e.status(), JsonAnswer.of("error", e.getMessage()));
        } catch (NoSuchElementException e) {
            return json(404, JsonAnswer.of("error", e.getMessage()));
        } catch (IllegalStateException e) {
            return json(409, JsonAnswer.of("error", e.getMessage()));
        } catch (DataAccessException e) {
            return json(503, JsonAnswer.of("error", "The database did not answer: " + Text.reason(e)));
        }
    }

    static WebEndpointResponse<Object> json(int status, JsonAnswer body) {
        return new WebEndpointResponse<>(
                OperationResponseBody.of(body.fields()), status, MimeTypeUtils.APPLICATION_JSON);
    }

    private static WebEndpointResponse<Object> file(String name) {
        Matcher parts = FILE.matcher(name);
        ClassPathResource resource = new ClassPathResource("dashboard/" + name, WheelEndpoint.class);
        if (!parts.matches() || !resource.exists()) {
            return new WebEndpointResponse<>(404);
        }
        try {
            String type = parts.group(1).equals("js") ? "javascript" : parts.group(1);
            return new WebEndpointResponse<>(resource.getContentAsByteArray(), new MimeType("text", type, UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
