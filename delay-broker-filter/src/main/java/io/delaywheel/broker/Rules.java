package io.delaywheel.broker;

import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.bookkeeper.mledger.Position;
import org.apache.bookkeeper.mledger.PositionFactory;
import org.jspecify.annotations.Nullable;

/**
 * The record of a partition: which rule holds for which entries. It only grows at its end, so an entry keeps its rule.
 *
 * <p>{@code 7:41=60000,5242880;9:3=off} leaves everything up to entry 7:41 to Pulsar, takes delays of over a minute
 * from there up to and including 9:3, and leaves the rest.
 */
final class Rules {

    static final Rules NONE = new Rules(new TreeMap<>());

    /** Each rule by the last position before it. */
    private final NavigableMap<Position, Rule> byStart;

    private Rules(NavigableMap<Position, Rule> byStart) {
        this.byStart = byStart;
    }

    /** @throws IllegalArgumentException if the text is not what {@link #toString()} gives */
    static Rules parse(String text) {
        NavigableMap<Position, Rule> rules = new TreeMap<>();
        for (String item : text.split(";", -1)) {
            String[] parts = item.split("[:=]", -1);
            if (parts.length != 3) {
                throw new IllegalArgumentException("Not a position and a rule: " + item);
            }
            rules.put(PositionFactory.create(Long.parseLong(parts[0]), Long.parseLong(parts[1])), Rule.parse(parts[2]));
        }
        return new Rules(rules);
    }

    Rule at(Position entry) {
        Map.Entry<Position, Rule> rule = byStart.lowerEntry(entry);
        return rule == null ? Rule.OFF : rule.getValue();
    }

    /** The rule for new entries, or null if there has never been one. */
    @Nullable
    Rule last() {
        return byStart.isEmpty() ? null : byStart.lastEntry().getValue();
    }

    /** The last position before {@link #last()} holds. */
    Position lastStart() {
        return byStart.isEmpty() ? PositionFactory.EARLIEST : byStart.lastKey();
    }

    /** Adds a rule for the entries after {@code start}, or after the last rule's start if that is later. */
    Rules then(Position start, Rule rule) {
        NavigableMap<Position, Rule> rules = new TreeMap<>(byStart);
        rules.put(start.compareTo(lastStart()) > 0 ? start : lastStart(), rule);
        return new Rules(rules);
    }

    /** Drops the rules that hold for no entry from {@code firstRetained} on. */
    Rules from(Position firstRetained) {
        Position start = byStart.lowerKey(firstRetained);
        return start == null ? this : new Rules(new TreeMap<>(byStart.tailMap(start, true)));
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(";");
        byStart.forEach((start, rule) -> text.add(start.getLedgerId() + ":" + start.getEntryId() + "=" + rule));
        return text.toString();
    }
}
