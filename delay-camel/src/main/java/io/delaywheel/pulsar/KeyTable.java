package io.delaywheel.pulsar;

import io.delaywheel.pulsar.CompactedReadException.Reason;
import io.delaywheel.spi.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.pulsar.client.api.Message;
import org.jspecify.annotations.Nullable;

/**
 * The latest write of every key, and the queue of those that the caller has yet to be given. A value is held only until
 * it is handed over. Between a {@link #fold} and the next {@link #settle} the table may be stale.
 */
final class KeyTable<T> {

    /** How often a waiting key goes to the back for being rewritten. Then it keeps its place, and cannot starve. */
    private static final int MAX_MOVES = 2;

    private static final int MAX_REMEMBERED_DELETES = 100_000;

    /** One reading of a partition from its start. Keys that only a superseded pass has met are gone. */
    static final class Pass {
        private final String partition;
        private boolean superseded;

        /** The highest publish time so far, which keeps a partition's order where producers' clocks disagree. */
        private long clockMillis;

        Pass(String partition) {
            this.partition = partition;
        }
    }

    /** A key's latest write, as it is handed over. There is no message for a delete that a compaction removed. */
    record Write<T>(String key, boolean isDelete, @Nullable Message<T> message) {}

    private static final class Slot<T> {
        final String key;
        Pass pass;
        Position position = Position.NONE;
        long publishMillis;
        long orderMillis;
        long sequence;

        @Nullable
        Message<T> message;

        boolean deleted;
        boolean knownToCaller;
        boolean changed;
        boolean inFirstBacklog;
        byte moves;

        Slot(String key, Pass pass) {
            this.key = key;
            this.pass = pass;
        }

        boolean isDropped() {
            return deleted && !knownToCaller;
        }
    }

    private final Source<T> source;
    private final Pass noPass = new Pass("");
    private final Map<String, Slot<T>> slots = new HashMap<>();
    private final List<Slot<T>> changed = new ArrayList<>();
    private final Set<Slot<T>> queue = new LinkedHashSet<>();

    /** Keeps a delete from being undone by an older value in another partition, as after partitions were added. */
    private final Map<String, Slot<T>> recentDeletes = new LinkedHashMap<>();

    private boolean severalPartitions;
    private boolean sweepDue;
    private boolean everSettled;
    private int firstBacklog;
    private long sequence;

    KeyTable(Source<T> source, Collection<String> knownKeys) {
        this.source = source;
        supersede(noPass);
        for (String key : knownKeys) {
            if (!slots.containsKey(Objects.requireNonNull(key, "The known keys hold a null."))) {
                add(key, noPass).knownToCaller = true;
            }
        }
    }

    void expectSeveralPartitions() {
        severalPartitions = true;
    }

    void supersede(Pass pass) {
        pass.superseded = true;
        sweepDue = true;
    }

    void forgetPositions(String partition) {
        slots.values().stream()
                .filter(slot -> slot.pass.partition.equals(partition))
                .forEach(slot -> slot.position = Position.NONE);
    }

    /** Takes the message as its key's latest write, unless that one or a later one is held. Returns whether it did. */
    boolean fold(Pass pass, String key, Position position, Message<T> message) {
        Slot<T> slot = slots.get(key);
        long publishMillis = message.getPublishTime();
        if (severalPartitions
                && isOutdatedElsewhere(slot != null ? slot : recentDeletes.get(key), pass, publishMillis)) {
            return false;
        }
        if (slot == null) {
            slot = add(key, pass);
        } else if (slot.pass.partition.equals(pass.partition) && !position.isAfter(slot.position)) {
            if (position.isAt(slot.position)) {
                slot.pass = pass;
            }
            return false;
        }
        pass.clockMillis = Math.max(pass.clockMillis, publishMillis);
        slot.pass = pass;
        slot.position = position;
        slot.publishMillis = publishMillis;
        write(slot, message.size() == 0, message, pass.clockMillis);
        return true;
    }

    private boolean isOutdatedElsewhere(@Nullable Slot<T> held, Pass pass, long publishMillis) {
        return held != null && !held.pass.partition.equals(pass.partition) && held.publishMillis >= publishMillis;
    }

    private Slot<T> add(String key, Pass pass) {
        if (slots.size() >= source.options().maxKeys()) {
            throw new CompactedReadException(
                    Reason.TOO_MANY_KEYS,
                    Text.quote(source.topic()) + " has more than "
                            + source.options().maxKeys()
                            + " keys. Raise the maxKeys option (delay.compacted.max-keys) and the heap with it.",
                    null);
        }
        Slot<T> slot = new Slot<>(key, pass);
        slots.put(key, slot);
        return slot;
    }

    private void write(Slot<T> slot, boolean deleted, @Nullable Message<T> message, long orderMillis) {
        slot.deleted = deleted;
        slot.message = message;
        slot.orderMillis = orderMillis;
        slot.sequence = sequence++;
        if (slot.isDropped()) {
            dequeue(slot);
            if (changed.size() > 2 * slots.size() + 1000) {
                changed.removeIf(Slot::isDropped);
            }
        } else if (!slot.changed) {
            slot.changed = true;
            changed.add(slot);
        }
    }

    /** Ends a freshness check: deletes the keys that are gone, and queues what changed in the order of its writing. */
    void settle() {
        if (sweepDue) {
            sweepDue = false;
            slots.values().stream()
                    .filter(slot -> slot.pass.superseded && !slot.deleted)
                    .toList()
                    .forEach(slot -> write(slot, true, null, Long.MAX_VALUE));
        }
        changed.removeIf(Slot::isDropped);
        Comparator<Slot<T>> bySequence = Comparator.comparingLong(slot -> slot.sequence);
        changed.sort(
                severalPartitions
                        ? Comparator.<Slot<T>>comparingLong(slot -> slot.orderMillis)
                                .thenComparing(bySequence)
                        : bySequence);
        for (Slot<T> slot : changed) {
            slot.changed = false;
            slot.inFirstBacklog |= !everSettled;
            if (!queue.add(slot) && slot.moves < MAX_MOVES) {
                slot.moves++;
                queue.remove(slot);
                queue.add(slot);
            }
        }
        if (!everSettled) {
            everSettled = true;
            firstBacklog = queue.size();
        }
        changed.clear();
    }

    /** The write that is next in line. */
    @Nullable
    Write<T> peek() {
        if (queue.isEmpty()) {
            return null;
        }
        Slot<T> slot = queue.iterator().next();
        return new Write<>(slot.key, slot.deleted, slot.message);
    }

    /** Notes that the write next in line has been handed over. */
    void pop() {
        Slot<T> slot = queue.iterator().next();
        slot.knownToCaller = true;
        dequeue(slot);
    }

    private void dequeue(Slot<T> slot) {
        queue.remove(slot);
        slot.message = null;
        slot.moves = 0;
        if (slot.inFirstBacklog) {
            slot.inFirstBacklog = false;
            firstBacklog--;
        }
        if (slot.deleted) {
            slots.remove(slot.key);
            if (severalPartitions) {
                recentDeletes.remove(slot.key);
                recentDeletes.put(slot.key, slot);
                if (recentDeletes.size() > MAX_REMEMBERED_DELETES) {
                    recentDeletes.remove(recentDeletes.keySet().iterator().next());
                }
            }
        }
    }

    /** Puts the write last handed over for a key back in line, unless a later one is waiting. */
    void offerAgain(Write<T> write) {
        Slot<T> slot = slots.get(write.key());
        if (slot == null) {
            Slot<T> remembered = recentDeletes.get(write.key());
            slot = new Slot<>(write.key(), remembered == null ? noPass : remembered.pass);
            slot.publishMillis = remembered == null ? 0 : remembered.publishMillis;
            slot.deleted = true;
            slots.put(write.key(), slot);
        }
        slot.knownToCaller = true;
        if (!slot.changed && queue.add(slot)) {
            slot.message = write.message();
        }
    }

    /** Whether every key that was waiting after the first check has been handed over. */
    boolean isCaughtUp() {
        return everSettled && firstBacklog == 0;
    }

    void clear() {
        slots.clear();
        changed.clear();
        queue.clear();
        recentDeletes.clear();
    }
}
