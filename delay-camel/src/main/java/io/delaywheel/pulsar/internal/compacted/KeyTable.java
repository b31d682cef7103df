package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/**
 * The latest write of every key, and the queue of those that the caller has yet to be given. A value is held only until
 * it is handed over. Between a {@link #fold} and the next {@link #settle} the table may be stale.
 */
public final class KeyTable<T> {

    /** How often a waiting key goes to the back for being rewritten. Then it keeps its place, and cannot starve. */
    private static final int MAX_MOVES = 2;

    private static final int MAX_REMEMBERED_DELETES = 100_000;

    /** One reading of a partition from its start. Keys that only a superseded pass has met are gone. */
    static final class Pass {
        private final String partition;
        private boolean metKeys;
        private boolean superseded;

        /** The highest publish time so far, which keeps a partition's order where producers' clocks disagree. */
        private long clockMillis;

        Pass(String partition) {
            this.partition = partition;
        }
    }

    private static final class KeyEntry<T> {
        final String key;
        Pass pass;
        MessagePosition position = MessagePosition.NONE;
        long publishMillis;
        long orderMillis;
        long sequence;

        @Nullable
        KeyState<T> waiting;

        boolean deleted;
        boolean knownToCaller;
        boolean changed;
        boolean inFirstBacklog;
        byte moves;
        KeyEntry<T> next = this;
        KeyEntry<T> previous = this;

        KeyEntry(String key, Pass pass) {
            this.key = key;
            this.pass = pass;
        }

        boolean isLinked() {
            return next != this;
        }

        void unlink() {
            previous.next = next;
            next.previous = previous;
            next = this;
            previous = this;
        }

        void moveToEndOf(KeyEntry<T> head) {
            unlink();
            previous = head.previous;
            next = head;
            previous.next = this;
            head.previous = this;
        }

        boolean isDropped() {
            return deleted && !knownToCaller;
        }
    }

    private final String topic;
    private final int maxKeys;
    private final ValueDecoder<T> decoder;
    private final Pass noPass = new Pass("");
    private final Map<String, KeyEntry<T>> entries = new HashMap<>();
    private final List<KeyEntry<T>> changed = new ArrayList<>();

    /** The head of a ring of the waiting entries. Linking them directly spares a large topic a hash set's worth of work. */
    private final KeyEntry<T> queue = new KeyEntry<>("", noPass);

    /** Keeps a delete from being undone by an older value in another partition, as after partitions were added. */
    private final Map<String, KeyEntry<T>> recentDeletes = new LinkedHashMap<>();

    private boolean severalPartitions;
    private boolean sweepDue;
    private boolean everSettled;
    private int firstBacklog;
    private long sequence;

    public KeyTable(String topic, int maxKeys, Collection<String> knownKeys, ValueDecoder<T> decoder) {
        this.decoder = decoder;
        this.topic = topic;
        this.maxKeys = maxKeys;
        noPass.metKeys = !knownKeys.isEmpty();
        supersede(noPass);
        for (String key : knownKeys) {
            if (!entries.containsKey(Objects.requireNonNull(key, "The known keys hold a null."))) {
                add(key, noPass).knownToCaller = true;
            }
        }
    }

    void expectSeveralPartitions() {
        severalPartitions = true;
    }

    void supersede(Pass pass) {
        pass.superseded = true;
        sweepDue |= pass.metKeys;
    }

    void forgetPositions(String partition) {
        entries.values().stream()
                .filter(entry -> entry.pass.partition.equals(partition))
                .forEach(entry -> entry.position = MessagePosition.NONE);
    }

    /** Takes the message as its key's latest write, unless that one or a later one is held. Returns whether it did. */
    boolean fold(Pass pass, String key, MessagePosition position, Message<T> message) throws PulsarClientException {
        pass.metKeys = true;
        KeyEntry<T> entry = entries.get(key);
        long publishMillis = message.getPublishTime();
        if (severalPartitions
                && isOutdatedElsewhere(entry != null ? entry : recentDeletes.get(key), pass, publishMillis)) {
            return false;
        }
        if (entry != null && entry.pass.partition.equals(pass.partition) && !position.isAfter(entry.position)) {
            if (position.isAt(entry.position)) {
                entry.pass = pass;
            }
            return false;
        }
        KeyState<T> update = decoder.decode(entry == null ? key : entry.key, message);
        if (entry == null) {
            entry = add(key, pass);
        }
        pass.clockMillis = Math.max(pass.clockMillis, publishMillis);
        entry.pass = pass;
        entry.position = position;
        entry.publishMillis = publishMillis;
        write(entry, update, pass.clockMillis);
        return true;
    }

    private boolean isOutdatedElsewhere(@Nullable KeyEntry<T> held, Pass pass, long publishMillis) {
        return held != null && !held.pass.partition.equals(pass.partition) && held.publishMillis >= publishMillis;
    }

    private KeyEntry<T> add(String key, Pass pass) {
        if (entries.size() >= maxKeys) {
            throw new ScanException(
                    Reason.TOO_MANY_KEYS,
                    Text.quote(topic) + " has more than "
                            + maxKeys
                            + " keys. Raise the maxKeys option (delay.compacted.max-keys) and the heap with it.",
                    null);
        }
        KeyEntry<T> entry = new KeyEntry<>(key, pass);
        entries.put(key, entry);
        return entry;
    }

    private void write(KeyEntry<T> entry, KeyState<T> update, long orderMillis) {
        entry.deleted = update.isDeleted();
        entry.waiting = update;
        entry.orderMillis = orderMillis;
        entry.sequence = sequence++;
        if (entry.isDropped()) {
            dequeue(entry);
            if (changed.size() > 2 * entries.size() + 1000) {
                changed.removeIf(KeyEntry::isDropped);
            }
            return;
        }
        if (!everSettled && !entry.inFirstBacklog) {
            entry.inFirstBacklog = true;
            firstBacklog++;
        }
        if (!everSettled && !severalPartitions) {
            // Nobody waits yet and the order is final, so the line forms while the broker is still sending.
            entry.moveToEndOf(queue);
        } else if (!entry.changed) {
            entry.changed = true;
            changed.add(entry);
        }
    }

    /** Ends a freshness check: deletes the keys that are gone, and queues what changed in the order of its writing. */
    void settle() {
        if (sweepDue) {
            sweepDue = false;
            entries.values().stream()
                    .filter(entry -> entry.pass.superseded && !entry.deleted)
                    .toList()
                    .forEach(entry -> write(entry, KeyState.gone(topic, entry.key), Long.MAX_VALUE));
        }
        changed.removeIf(KeyEntry::isDropped);
        Comparator<KeyEntry<T>> bySequence = Comparator.comparingLong(entry -> entry.sequence);
        changed.sort(
                severalPartitions
                        ? Comparator.<KeyEntry<T>>comparingLong(entry -> entry.orderMillis)
                                .thenComparing(bySequence)
                        : bySequence);
        for (KeyEntry<T> entry : changed) {
            entry.changed = false;
            if (!entry.isLinked()) {
                entry.moveToEndOf(queue);
            } else if (entry.moves < MAX_MOVES) {
                entry.moves++;
                entry.moveToEndOf(queue);
            }
        }
        everSettled = true;
        changed.clear();
    }

    /** Hands over the update that is next in line, if there is one. */
    public @Nullable KeyState<T> take() {
        if (!queue.isLinked()) {
            return null;
        }
        KeyEntry<T> entry = queue.next;
        KeyState<T> update = entry.waiting;
        entry.knownToCaller = true;
        dequeue(entry);
        return update;
    }

    private void dequeue(KeyEntry<T> entry) {
        entry.unlink();
        entry.waiting = null;
        entry.moves = 0;
        if (entry.inFirstBacklog) {
            entry.inFirstBacklog = false;
            firstBacklog--;
        }
        if (entry.deleted) {
            entries.remove(entry.key);
            if (severalPartitions) {
                recentDeletes.remove(entry.key);
                recentDeletes.put(entry.key, entry);
                if (recentDeletes.size() > MAX_REMEMBERED_DELETES) {
                    recentDeletes.remove(recentDeletes.keySet().iterator().next());
                }
            }
        }
    }

    /** Puts the update last handed over for a key back in line, unless a later one is waiting. */
    public void offerAgain(KeyState<T> update) {
        KeyEntry<T> entry = entries.get(update.key());
        if (entry == null) {
            KeyEntry<T> remembered = recentDeletes.get(update.key());
            entry = new KeyEntry<>(update.key(), remembered == null ? noPass : remembered.pass);
            entry.publishMillis = remembered == null ? 0 : remembered.publishMillis;
            entry.deleted = true;
            entries.put(update.key(), entry);
        }
        entry.knownToCaller = true;
        if (!entry.changed && !entry.isLinked()) {
            entry.moveToEndOf(queue);
            entry.waiting = update;
        }
    }

    /** Whether every key that was waiting after the first check has been handed over. */
    public boolean isCaughtUp() {
        return everSettled && firstBacklog == 0;
    }

    public void clear() {
        entries.clear();
        changed.clear();
        queue.unlink();
        recentDeletes.clear();
    }
}
