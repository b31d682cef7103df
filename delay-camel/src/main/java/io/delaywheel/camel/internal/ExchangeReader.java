package io.delaywheel.camel.internal;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.camel.DelayEndpoint;
import io.delaywheel.camel.DelayHeaders;
import io.delaywheel.camel.internal.draft.DraftErrors;
import io.delaywheel.camel.internal.draft.DraftField;
import io.delaywheel.camel.internal.draft.EnumNames;
import io.delaywheel.camel.internal.draft.MessageDraft;
import io.delaywheel.internal.Checks;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.StreamCache;
import org.apache.camel.WrappedFile;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/** Reads the command of one exchange: each value from its header or, where that is absent, from the endpoint. */
final class ExchangeReader {

    private static final DraftErrors ERRORS = new DraftErrors(
            "The message has no destination. Name a topic in the URI, or set the header " + DelayHeaders.TO + ".",
            "The message has no due time. Give the option delay or at, or the header " + DelayHeaders.DELAY + " or "
                    + DelayHeaders.AT + ".",
            "Both " + DelayHeaders.DELAY + " and " + DelayHeaders.AT + " are set. Set one of them.");

    private record FieldHeader(String name, DraftField<?> field) {}

    /** Read by a send and by a reschedule. */
    private static final List<FieldHeader> DUE_HEADERS = List.of(
            new FieldHeader(DelayHeaders.DELAY, DraftField.DELAY), new FieldHeader(DelayHeaders.AT, DraftField.AT));

    private static final List<FieldHeader> SEND_HEADERS = List.of(
            new FieldHeader(DelayHeaders.KEY, DraftField.KEY),
            new FieldHeader(DelayHeaders.ORDERING_KEY, DraftField.ORDERING_KEY),
            new FieldHeader(DelayHeaders.EVENT_TIME, DraftField.EVENT_TIME),
            new FieldHeader(DelayHeaders.PROPERTIES, DraftField.PROPERTIES),
            new FieldHeader(DelayHeaders.NAME, DraftField.NAME),
            new FieldHeader(DelayHeaders.TAG, DraftField.TAG),
            new FieldHeader(DelayHeaders.IF_PENDING, DraftField.IF_PENDING),
            new FieldHeader(DelayHeaders.LONGEST_WAIT, DraftField.LONGEST_WAIT),
            new FieldHeader(DelayHeaders.EXPIRES, DraftField.EXPIRES),
            new FieldHeader(DelayHeaders.REPEAT, DraftField.REPEAT),
            new FieldHeader(DelayHeaders.CRON, DraftField.CRON),
            new FieldHeader(DelayHeaders.EVERY, DraftField.EVERY),
            new FieldHeader(DelayHeaders.ZONE, DraftField.ZONE),
            new FieldHeader(DelayHeaders.UNTIL, DraftField.UNTIL),
            new FieldHeader(DelayHeaders.TIMES, DraftField.TIMES),
            new FieldHeader(DelayHeaders.IF_MISSED, DraftField.IF_MISSED),
            new FieldHeader(DelayHeaders.SPREAD, DraftField.SPREAD));

    /** Every header that is read. */
    static final List<String> HEADERS = Stream.concat(
                    Stream.of(DelayHeaders.TO, DelayHeaders.SCHEMA, DelayHeaders.TARGET_ID),
                    Stream.concat(DUE_HEADERS.stream(), SEND_HEADERS.stream()).map(FieldHeader::name))
            .toList();

    private final DelayEndpoint endpoint;
    private final ComponentParts parts;
    private final MessageDraft defaults;
    private final org.apache.camel.Message in;
    private final Map<String, Object> headers;
    private final MessageDraft draft = new MessageDraft(ERRORS);

    ExchangeReader(DelayEndpoint endpoint, ComponentParts parts, MessageDraft defaults, Exchange exchange) {
        this.endpoint = endpoint;
        this.parts = parts;
        this.defaults = defaults;
        this.in = exchange.getMessage();
        this.headers = in.getHeaders();
    }

    WheelCommand<?> read() throws InvalidPayloadException {
        return switch (endpoint.getOperation()) {
            case SEND -> send(endpoint.getComponent().getKeptOnRetry().addTo(message()));
            case CANCEL -> WheelCommand.cancel(target());
            case RESCHEDULE -> reschedule(target(), due(), endpoint.isReplacePayload() ? newPayload() : null);
        };
    }

    private WheelCommand<Receipt> send(DelayedMessage message) {
        return WheelCommand.send(message)
                .then((wheel, receipt) -> parts.runningCheck()
                        .ifPresent(check -> check.sent(message.to(), message.payload(), receipt.due())));
    }

    private WheelCommand<RescheduleOutcome> reschedule(Object target, Due due, @Nullable Payload payload) {
        return WheelCommand.reschedule(target, due, payload).then((wheel, outcome) -> {
            if (payload != null && outcome == RescheduleOutcome.RESCHEDULED) {
                parts.runningCheck()
                        .ifPresent(
                                check -> (target instanceof DelayId id ? wheel.find(id) : wheel.find((String) target))
                                        .ifPresent(moved -> check.sent(moved.to(), payload, moved.due())));
            }
        });
    }

    private DelayedMessage message() throws InvalidPayloadException {
        Object body = body();
        chooseSchema();
        Object to = header(DelayHeaders.TO);
        if (to != null) {
            draft.to(parts.destinations().resolve(to));
        }
        fill(DUE_HEADERS);
        fill(SEND_HEADERS);
        return draft.orElse(defaults).build(body, endpoint.getComponent().getEncoder());
    }

    private Due due() {
        fill(DUE_HEADERS);
        return draft.orElse(defaults).due();
    }

    private Payload newPayload() throws InvalidPayloadException {
        Object body = body();
        chooseSchema();
        return draft.encode(body, endpoint.getComponent().getEncoder()).payload();
    }

    private void fill(List<FieldHeader> fields) {
        for (FieldHeader one : fields) {
            if (headers.containsKey(one.name())) {
                draft.set(one.field(), one.field().nullMeansNone() ? headers.get(one.name()) : header(one.name()));
            }
        }
    }

    private Object target() {
        Object givenId = header(DelayHeaders.TARGET_ID);
        DelayId id = givenId == null ? null : DelayId.of(givenId.toString());
        String name = Objects.toString(header(DelayHeaders.NAME), id == null ? endpoint.getName() : null);
        if ((id == null) == (name == null)) {
            throw new IllegalArgumentException("Say which message is meant, with exactly one of the headers "
                    + DelayHeaders.NAME + " and " + DelayHeaders.TARGET_ID + ".");
        }
        return id != null ? id : Checks.label("name", name);
    }

    private @Nullable Object body() throws InvalidPayloadException {
        Object body = in.getBody();
        if (body instanceof StreamCache || body instanceof InputStream || body instanceof WrappedFile) {
            body = in.getMandatoryBody(byte[].class);
            // A stream can be read once, and a redelivery or a later step needs the body again.
            if (in.getBody() instanceof StreamCache cache) {
                cache.reset();
            } else if (in.getBody() instanceof InputStream) {
                in.setBody(body);
            }
        }
        return body;
    }

    private void chooseSchema() {
        draft.schemaType(endpoint.getSchemaType())
                .schemaClass(endpoint.getSchemaClass())
                .schema(endpoint.getSchema());
        Object choice = header(DelayHeaders.SCHEMA);
        if (choice instanceof Schema<?> schema) {
            draft.schema(schema);
        } else if (choice instanceof Class<?> schemaClass) {
            draft.schemaClass(schemaClass);
        } else if (choice != null) {
            draft.schemaType(EnumNames.parse(SchemaType.class, choice));
        }
    }

    /** A header that is present but null is an expression that found nothing, and must not pass for the default. */
    private @Nullable Object header(String name) {
        Object value = headers.get(name);
        if (value == null && headers.containsKey(name)) {
            throw new IllegalArgumentException("The header " + name + " is null. Give it a value, or remove it.");
        }
        return value;
    }
}
