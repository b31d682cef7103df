package io.delaywheel.spring.internal.endpoint;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.HistoryOffException;
import io.delaywheel.Inspection;
import io.delaywheel.Limits;
import io.delaywheel.MessageQuery;
import io.delaywheel.Operations;
import io.delaywheel.SchemaVersionException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says why a search has found nothing, by trying the searches that are one slip away from it. */
final class SearchHints {

    private static final int MOST_NAMESAKES = 5;

    private final Inspection inspection;
    private final Operations operations;

    SearchHints(Inspection inspection, Operations operations) {
        this.inspection = inspection;
        this.operations = operations;
    }

    /** Each hint has a kind, a sentence and, if there is one, a search that does find something. */
    List<JsonAnswer> of(MessageQuery query) {
        List<JsonAnswer> hints = new ArrayList<>();
        Destination to = query.to();
        MessageQuery stripped = new MessageQuery(
                query.id(), strip(query.name()), strip(query.tag()), to, query.dueFrom(), query.dueBefore());
        if (!stripped.equals(query) && finds(stripped)) {
            return List.of(hint("space", "A space at an end of the name or tag hides messages.", stripped));
        }
        misplaced(stripped).forEach((kind, other) -> {
            if (finds(other)) {
                hints.add(hint("field", "That text is " + kind + ".", other));
            }
        });
        if (query.id() != null && query.id().toString().contains(":")) {
            hints.add(JsonAnswer.of("kind", "broker-id")
                    .with(
                            "text",
                            "The broker's id of a delivery cannot be searched. Use the message's property "
                                    + DelayId.PROPERTY + "."));
        }
        if (to != null) {
            namesakes(to)
                    .map(stripped::withTo)
                    .filter(this::finds)
                    .forEach(other -> hints.add(hint(
                            "namespace",
                            "The destination was taken as " + to + ". Messages match in " + other.to() + ".",
                            other)));
        }
        loosened(stripped).forEach((part, other) -> {
            if (!other.equals(stripped)
                    && (isSelective(other) || (other.to() != null && !isSelective(stripped)))
                    && finds(other)) {
                hints.add(hint("filter", "The " + part + " hides messages that match the rest.", other));
            }
        });
        if (!isSelective(query) && hasParked(to)) {
            hints.add(JsonAnswer.of("kind", "parked")
                    .with("text", "There are parked messages, which this search leaves out."));
        }
        return hints;
    }

    /** The query's name or tag, in each of the other fields. */
    private static Map<String, MessageQuery> misplaced(MessageQuery query) {
        String label = query.name() != null ? query.name() : query.tag();
        if (label == null) {
            return Map.of();
        }
        Map<String, MessageQuery> elsewhere = new LinkedHashMap<>();
        elsewhere.put("an id", MessageQuery.ALL.withId(DelayId.of(label)));
        if (query.name() != null) {
            elsewhere.put("a tag", MessageQuery.ALL.withTag(label));
        } else {
            elsewhere.put("a name", MessageQuery.ALL.withName(label));
        }
        return elsewhere;
    }

    /** The query without each of its parts. */
    private static Map<String, MessageQuery> loosened(MessageQuery q) {
        Map<String, MessageQuery> without = new LinkedHashMap<>();
        without.put("due range", q.withDue(null, null));
        without.put("destination", new MessageQuery(q.id(), q.name(), q.tag(), null, q.dueFrom(), q.dueBefore()));
        without.put("tag", new MessageQuery(q.id(), q.name(), null, q.to(), q.dueFrom(), q.dueBefore()));
        without.put("name", new MessageQuery(q.id(), null, q.tag(), q.to(), q.dueFrom(), q.dueBefore()));
        without.put("id", new MessageQuery(null, q.name(), q.tag(), q.to(), q.dueFrom(), q.dueBefore()));
        if (q.to() != null && (q.dueFrom() != null || q.dueBefore() != null) && isSelective(q)) {
            without.put(
                    "destination with the due range", new MessageQuery(q.id(), q.name(), q.tag(), null, null, null));
        }
        return without;
    }

    private Stream<Destination> namesakes(Destination to) {
        String ending = to.topic().substring(to.topic().lastIndexOf('/'));
        return inspection.destinations().stream()
                .filter(other -> other.topic().endsWith(ending) && !other.equals(to))
                .limit(MOST_NAMESAKES);
    }

    private boolean finds(MessageQuery query) {
        if (!inspection.search(query, null, 1).messages().isEmpty()) {
            return true;
        }
        try {
            return isSelective(query)
                    ? !inspection.history(query, null, Limits.MAX_PAGE_SIZE).isEmpty()
                    : hasParked(query.to());
        } catch (HistoryOffException | SchemaVersionException noHistory) {
            return false;
        }
    }

    private boolean hasParked(@Nullable Destination to) {
        return !operations.listParked(to, null, 1).messages().isEmpty();
    }

    private static boolean isSelective(MessageQuery query) {
        return query.id() != null || query.name() != null || query.tag() != null;
    }

    /** Text that is pasted from a page can end in a no-break or zero-width space. */
    private static @Nullable String strip(@Nullable String label) {
        String bare = label == null ? "" : label.replaceAll("^[\\s\\p{Z}\\p{Cf}]+|[\\s\\p{Z}\\p{Cf}]+$", "");
        return bare.isEmpty() ? label : bare;
    }

    private static JsonAnswer hint(String kind, String text, MessageQuery query) {
        return JsonAnswer.of("kind", kind).with("text", text).with("query", MessageViews.describe(query));
    }
}
