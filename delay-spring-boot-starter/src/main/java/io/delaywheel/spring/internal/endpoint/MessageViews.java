package io.delaywheel.spring.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Ending;
import io.delaywheel.History;
import io.delaywheel.Inspection;
import io.delaywheel.MessageQuery;
import io.delaywheel.Operations;
import io.delaywheel.Page;
import io.delaywheel.Payload;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.Text;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The endpoint's answers about messages. */
public final class MessageViews {

    private static final int MOST_PAYLOAD_BYTES = 64 * 1024;

    /** One of our UUIDs, or an id that intake took over, which is numbers between colons. */
    private static final Pattern ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\\d+:[-\\d:;]+");

    private final Inspection inspection;
    private final Scheduler scheduler;
    private final Operations operations;

    public MessageViews(Inspection inspection, Scheduler scheduler, Operations operations) {
        this.inspection = inspection;
        this.scheduler = scheduler;
        this.operations = operations;
    }

    /** The answer for an id that led nowhere. Ids are opaque, so their form is judged only after the look-up. */
    static RuntimeException missing(DelayId id) {
        checkForm(id);
        return new RefusedRequestException(
                404, "No message " + Text.quote(id) + " is stored. If it has ended, history tells how.");
    }

    private static void checkForm(DelayId id) {
        if (!ID.matcher(id.toString()).matches()) {
            throw new IllegalArgumentException(Text.quote(id) + " is not a message id. Give the id of a receipt or the"
                    + " property " + DelayId.PROPERTY + ", or search by name or tag.");
        }
    }

    JsonAnswer search(MessageQuery query, @Nullable String cursor, int size) {
        Page page = inspection.search(query, cursor, size);
        if (query.id() != null && page.messages().isEmpty()) {
            checkForm(query.id());
        }
        boolean nothing = cursor == null && page.messages().isEmpty();
        return page(page).with("hints", nothing ? new SearchHints(inspection, operations).of(query) : null);
    }

    JsonAnswer history(MessageQuery query, @Nullable String cursor, int size) {
        History history = inspection.history(query, cursor, size);
        if (query.id() != null && history.isEmpty()) {
            checkForm(query.id());
        }
        return JsonAnswer.of(
                        "endings", history.stream().map(MessageViews::ending).toList())
                .with("next", history.next())
                .with("completeSince", history.completeSince().orElse(null))
                .with(
                        "limitedTo",
                        history.destinations().stream()
                                .map(Destination::topic)
                                .sorted()
                                .toList());
    }

    private static JsonAnswer ending(Ending ending) {
        return JsonAnswer.of("id", ending.id())
                .with("name", ending.name())
                .with("tag", ending.tag())
                .with("to", ending.to())
                .with("key", ending.key())
                .with("due", ending.due())
                .with("fate", ending.fate())
                .with("at", ending.at())
                .with("attempted", ending.attempted())
                .with("brokerId", ending.brokerId())
                .with("operator", ending.operator());
    }

    /** A search in the words of its parameters. */
    static JsonAnswer describe(MessageQuery query) {
        return JsonAnswer.of("id", query.id())
                .with("name", query.name())
                .with("tag", query.tag())
                .with("to", query.to())
                .with("from", query.dueFrom())
                .with("before", query.dueBefore());
    }

    JsonAnswer parked(@Nullable Destination to, @Nullable String cursor, int size) {
        return page(operations.listParked(to, cursor, size));
    }

    JsonAnswer one(DelayId id, boolean showValues) {
        StoredMessage message = scheduler.find(id).orElseThrow(() -> missing(id));
        JsonAnswer json = brief(message)
                .with("eventTime", message.metadata().eventTime())
                .with(
                        "expiresMs",
                        message.expires() == null ? null : message.expires().toMillis())
                .with(
                        "properties",
                        message.metadata().properties().entrySet().stream()
                                .map(property -> JsonAnswer.of("name", property.getKey())
                                        .with("value", showValues ? property.getValue() : null))
                                .toList());
        return showValues
                ? json.with(
                        "payload",
                        scheduler.payload(id).map(MessageViews::payload).orElse(null))
                : json;
    }

    static JsonAnswer page(Page page) {
        return JsonAnswer.of(
                        "messages",
                        page.messages().stream().map(MessageViews::brief).toList())
                .with("next", page.next());
    }

    private static JsonAnswer brief(StoredMessage message) {
        return JsonAnswer.of("id", message.id())
                .with("to", message.to())
                .with("due", message.due())
                .with("state", message.state())
                .with("name", message.name())
                .with("tag", message.tag())
                .with("key", message.metadata().key())
                .with("scheduledAt", message.scheduledAt())
                .with("payloadSize", message.payloadSize())
                .with("parkReason", message.parkReason())
                .with("series", message.series() == null ? null : SeriesRequests.describe(message.series()));
    }

    private static JsonAnswer payload(Payload payload) {
        JsonAnswer json = JsonAnswer.of(
                "schema", payload.schema() == null ? null : payload.schema().type());
        byte[] all = payload.bytes();
        if (all == null) {
            return json.with("delete", true);
        }
        boolean cut = all.length > MOST_PAYLOAD_BYTES;
        byte[] bytes = cut ? Arrays.copyOf(all, MOST_PAYLOAD_BYTES) : all;
        CharBuffer text = CharBuffer.allocate(bytes.length);
        boolean binary =
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes), text, !cut).isError();
        return json.with("cut", cut)
                .with(binary ? "base64" : "text", binary ? Base64.getEncoder().encodeToString(bytes) : text.flip());
    }
}
