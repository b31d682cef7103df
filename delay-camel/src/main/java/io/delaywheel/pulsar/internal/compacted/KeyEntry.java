package io.delaywheel.pulsar.internal.compacted;

import org.jspecify.annotations.Nullable;

/** One key of a {@link KeyTable}, which alone changes it, and a link in the ring of those that wait. */
final class KeyEntry<T> {
    final String key;
    KeyTable.Pass pass;
    MessagePosition position = MessagePosition.NONE;
    long publishMillis;
    long orderMillis;
    long sequence;

    /** The mark of the message that the caller had before this reader began, until it is given another. */
    long knownMark;

    /** Null once it is handed over, and while there is no room for it. */
    @Nullable
    KeyState<T> waiting;

    /** The size of the latest write, held or not. */
    int valueBytes;

    /** Whether its value is not held though its turn is near. */
    boolean wanted;

    boolean deleted;
    boolean knownToCaller;
    boolean changed;
    boolean inFirstBacklog;
    byte moves;
    KeyEntry<T> next = this;
    KeyEntry<T> previous = this;

    KeyEntry(String key, KeyTable.Pass pass) {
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

    int heldBytes() {
        return waiting == null ? 0 : valueBytes;
    }
}
