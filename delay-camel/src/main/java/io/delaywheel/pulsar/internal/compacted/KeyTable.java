package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import io.delaywheel.pulsar.internal.memory.Sizes;
import io.delaywheel.spi.Checkpoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/**
 * The latest write of every key, and the queue of those that the caller has yet to be given. Unless values are kept, one is held
 * only until it is handed over and while {@link ReaderMemory} has room; else its position tells where to fetch it again.
 * Between a {@link #fold} and the next {@link #settle} the table may be stale.
 */
public final class KeyTable<T> {

    /** How often a waiting key goes to the back for being rewritten. Then it keeps its place, and cannot starve. */
    private static final int MAX_MOVES = 2;

    /** A {@link KeyState} and the object of its value, without the content. */
    private static final int STATE_BYTES = 100;

    /** The exception of a value that does not decode, with its stack trace. */
    private static final int FAILURE_BYTES = 3000;

    /** One reading of a partition from its start. Keys that only a superseded pass has met are gone. */
    static final class Pass {
        final String partition;
        private boolean metKeys;
        private boolean superseded;

        /** The highest publish time so far, which keeps a partition's order where producers' clocks disagree. */
        private long clockMillis;

        Pass(String partition) {
            this.partition = partition;
        }
    }

    private final String topic;
    private final int maxKeys;
    private final ValueDecoder<T> decoder;
    private final ReaderMemory memory;
    private final Pass noPass = new Pass("");
    private final Map<String, KeyEntry<T>> entries = new HashMap<>();
    private final List<KeyEntry<T>> changed = new ArrayList<>();

    /** The head of a ring of the waiting entries. Linking them directly spares a large topic a hash set's worth of work. */
    private final KeyEntry<T> queue = new KeyEntry<>("", noPass);

    private final RecentDeletes<T> recentDeletes;
    private boolean severalPartitions;
    private boolean sweepDue;
    private boolean everSettled;
    private int firstBacklog;
    private long sequence;

    public KeyTable(
            String topic, int maxKeys, ReaderMemory memory, Collection<String> knownKeys, ValueDecoder<T> decoder) {
        this.memory = memory;
        this.recentDeletes = new RecentDeletes<>(memory.bookkeepingBytes());
        this.decoder = decoder;
        this.topic = topic;
        this.maxKeys = maxKeys;
        supersede(noPass);
        knownKeys.forEach(key -> know(Objects.requireNonNull(key, "The known keys hold a null."), Checkpoint.NO_MARK));
    }

    /** Before the first check, takes in a key that the caller holds. The message with its mark is not handed over. */
    public void know(String key, long mark) {
        if (!entries.containsKey(key)) {
            memory.requireRoom(ReaderMemory.bytesOfKey(key), 0);
            KeyEntry<T> entry = add(key, noPass);
            entry.knownToCaller = true;
            entry.knownMark = mark;
            sweepDue = true;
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
                if (entry.wanted) {
                    restore(entry, message);
                }
            }
            return false;
        }
        if (entry != null && entry.knownMark != Checkpoint.NO_MARK && entry.knownMark == KeyState.markOf(message)) {
            locate(entry, pass, position, publishMillis);
            entry.deleted = false;
            entry.changed = false;
            dequeue(entry);
            return true;
        }
        boolean deleted = KeyState.isDelete(message);
        int bytes = (int) (STATE_BYTES + Sizes.ofContent(message));
        int moreBytes = bytes - (entry == null ? 0 : entry.heldBytes());
        if (!deleted) {
            memory.requireRoom(entry == null ? ReaderMemory.bytesOfKey(key) : 0, moreBytes);
        }
        KeyState<T> update = deleted || memory.mayHoldValue(moreBytes)
                ? decoder.decode(entry == null ? key : entry.key, message)
                : null;
        if (entry == null) {
            entry = add(key, pass);
        }
        locate(entry, pass, position, publishMillis);
        write(entry, update, bytes, pass.clockMillis);
        return true;
    }

    private void locate(KeyEntry<T> entry, Pass pass, MessagePosition position, long publishMillis) {
        pass.clockMillis = Math.max(pass.clockMillis, publishMillis);
        entry.pass = pass;
        entry.position = position;
        entry.publishMillis = publishMillis;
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
        memory.addKey(key);
        return entry;
    }

    /** Replaces what is held for a key, and keeps count. */
    private void hold(KeyEntry<T> entry, @Nullable KeyState<T> update, int bytes) {
        int before = entry.heldBytes();
        entry.waiting = update;
        entry.wanted = false;
        entry.valueBytes = update != null && update.decodingError() != null ? Math.max(bytes, FAILURE_BYTES) : bytes;
        memory.changeValues(entry.heldBytes() - before);
    }

    /** @param update null for a value that there is no room for */
    private void write(KeyEntry<T> entry, @Nullable KeyState<T> update, int bytes, long orderMillis) {
        entry.deleted = update != null && update.isDeleted();
        hold(entry, update, bytes);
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

    /**
     * Ends a freshness check: deletes the keys that are gone, and queues what changed in the order of its writing.
     *
     * @return how many keys have vanished without a delete, if that was all that the caller had; otherwise zero
     */
    int settle() {
        List<KeyEntry<T>> gone = sweepDue
                ? entries.values().stream()
                        .filter(entry -> entry.pass.superseded && !entry.deleted)
                        .toList()
                : List.of();
        int vanished = gone.isEmpty()
                        || entries.values().stream().anyMatch(entry -> entry.knownToCaller && !entry.pass.superseded)
                ? 0
                : gone.size();
        sweepDue = false;
        gone.forEach(entry -> write(entry, KeyState.gone(topic, entry.key), STATE_BYTES, Long.MAX_VALUE));
        changed.removeIf(entry -> entry.isDropped() || !entry.changed);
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
        return vanished;
    }

    /** Whether the key that is next in line needs its value fetched again. */
    boolean lacksNextValue() {
        return queue.isLinked() && queue.next.waiting == null;
    }

    /** The first keys in line whose values are not held, as many as there is room for and one at least. */
    List<KeyEntry<T>> wantNextValues() {
        List<KeyEntry<T>> wanted = new ArrayList<>();
        long room = memory.refillBytes();
        for (KeyEntry<T> entry = queue.next; !entry.equals(queue); entry = entry.next) {
            if (entry.waiting == null) {
                room -= entry.valueBytes;
                if (room < 0 && !wanted.isEmpty()) {
                    break;
                }
                entry.wanted = true;
                wanted.add(entry);
            }
        }
        return wanted;
    }

    /** Takes the value of a wanted key from the message at its position. */
    void restore(KeyEntry<T> entry, Message<T> message) throws PulsarClientException {
        hold(entry, decoder.decode(entry.key, message), entry.valueBytes);
    }

    /** Hands over the update that is next in line, if there is one and its value is held. */
    public @Nullable KeyState<T> take() {
        if (queue.next.waiting == null) {
            return null;
        }
        KeyEntry<T> entry = queue.next;
        KeyState<T> update = entry.waiting;
        entry.knownToCaller = true;
        entry.knownMark = Checkpoint.NO_MARK;
        dequeue(entry);
        return update;
    }

    private void dequeue(KeyEntry<T> entry) {
        entry.unlink();
        if (entry.deleted || !entry.knownToCaller || !memory.keepsValues()) {
            hold(entry, null, entry.valueBytes);
        }
        entry.moves = 0;
        if (entry.inFirstBacklog) {
            entry.inFirstBacklog = false;
            firstBacklog--;
        }
        if (entry.deleted) {
            entries.remove(entry.key);
            memory.releaseKey(entry.key);
            if (severalPartitions) {
                recentDeletes.add(entry);
            }
        }
    }

    /** Takes back the value last handed over for a key, if there is room. Returns what {@link #offerAgain} needs. */
    public KeyState<T> setAside(KeyState<T> update) {
        KeyEntry<T> entry = entries.get(update.key());
        if (update.isDeleted() || entry == null) {
            return update;
        }
        if (!entry.changed && !entry.isLinked() && memory.mayHoldValue(entry.valueBytes)) {
            hold(entry, update, entry.valueBytes);
        }
        return update.withoutContent();
    }

    /** Puts an update that was {@link #setAside} back in line, unless a later one is waiting. */
    public void offerAgain(KeyState<T> update) {
        KeyEntry<T> entry = entries.get(update.key());
        if (entry == null) {
            KeyEntry<T> remembered = recentDeletes.get(update.key());
            entry = new KeyEntry<>(update.key(), remembered == null ? noPass : remembered.pass);
            entry.publishMillis = remembered == null ? 0 : remembered.publishMillis;
            entry.deleted = true;
            entries.put(update.key(), entry);
            memory.addKey(update.key());
        }
        entry.knownToCaller = true;
        if (!entry.changed && !entry.isLinked()) {
            entry.moveToEndOf(queue);
            if (entry.deleted) {
                hold(entry, update.isDeleted() ? update : KeyState.gone(topic, entry.key), STATE_BYTES);
            }
        }
    }

    /** Takes back an update that was just handed over. Its key comes first, even if a later write is found. */
    public void putBack(KeyState<T> update) {
        offerAgain(setAside(update));
        KeyEntry<T> entry = entries.get(update.key());
        if (entry != null && entry.isLinked()) {
            entry.unlink();
            entry.moveToEndOf(queue.next);
            entry.moves = MAX_MOVES;
        }
    }

    /** Gives back the memory of a first check that was refused. Every partition must then be read from its start. */
    void forgetFirstBacklog() {
        if (everSettled) {
            return;
        }
        changed.removeIf(entry -> !entry.knownToCaller);
        entries.values().removeIf(entry -> {
            if (!entry.knownToCaller) {
                dequeue(entry);
                memory.releaseKey(entry.key);
            }
            return !entry.knownToCaller;
        });
    }

    /** Lets each key go as it is taken, so that a snapshot can grow in the table's place. No check may follow. */
    public void keepOnlyTheLine() {
        entries.clear();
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
        memory.releaseTable();
    }
}
