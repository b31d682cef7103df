package io.delaywheel.test.internal;

import io.delaywheel.internal.calendar.Stretch;
import io.delaywheel.pulsar.internal.compacted.StandInBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Schema;

/** The topics of a test without a broker: what the stepped wheel has delivered, for tables and listeners to read. */
public final class MemoryTopics implements StandInBroker {

    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    private final Map<String, List<CapturedMessage>> logs = new HashMap<>();
    private final Set<Cursor<?>> followers = new HashSet<>();

    /** It rises when the topics are emptied, and is the ledger of their messages' ids. */
    private long epoch = System.currentTimeMillis();

    /** Whether a follower has had news since the last feeding, which its own check may have found first. */
    private boolean appended;

    private BooleanSupplier starting = () -> false;

    /** A listener with a checkpoint opens its topic only once it holds that, so it is waited for by its status. */
    synchronized void alsoWaitWhile(BooleanSupplier oneIsStarting) {
        starting = oneIsStarting;
    }

    synchronized void append(CapturedMessage message) {
        if (message.message().metadata().key() != null) {
            logs.computeIfAbsent(message.message().to().topic(), topic -> new ArrayList<>())
                    .add(message);
            appended |= followers.stream()
                    .anyMatch(
                            cursor -> cursor.topic.equals(message.message().to().topic()));
        }
    }

    /** Readers then find their keys deleted. */
    synchronized void clear() {
        if (!logs.isEmpty()) {
            logs.clear();
            epoch++;
        }
    }

    /** Whether a table or a listener is open. */
    public synchronized boolean isFollowed() {
        return !followers.isEmpty() || starting.getAsBoolean();
    }

    /**
     * Wakes the tables and listeners that are behind, and waits until they have handled all.
     *
     * @return whether one has had anything to handle since the last call
     */
    public synchronized boolean feed() {
        long untilNanos = System.nanoTime() + LONGEST_WAIT.toNanos();
        boolean any = appended;
        appended = false;
        while (starting.getAsBoolean() || followers.stream().anyMatch(Cursor::isBehind)) {
            List<Cursor<?>> behind = followers.stream().filter(Cursor::isBehind).toList();
            any |= !behind.isEmpty();
            if (System.nanoTime() - untilNanos > 0) {
                throw new IllegalStateException("A listener or table"
                        + behind.stream()
                                .findFirst()
                                .map(cursor -> " of " + cursor.topic)
                                .orElse("") + " has not finished in a minute. Does its handler wait for the test?");
            }
            behind.forEach(cursor -> cursor.signal.run());
            try {
                wait(20);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("Interrupted while waiting for a listener", e);
            }
        }
        return any;
    }

    @Override
    public synchronized <T> Feed<T> open(String topic, Schema<T> schema, boolean follows) {
        Cursor<T> cursor = new Cursor<>(topic, schema);
        if (follows) {
            followers.add(cursor);
        }
        return cursor;
    }

    private final class Cursor<T> implements Feed<T> {

        private final String topic;
        private final Schema<T> schema;
        private Runnable signal = () -> {};
        private long readEpoch;
        private int read;
        private boolean resting;

        Cursor(String topic, Schema<T> schema) {
            this.topic = topic;
            this.schema = schema;
        }

        private List<CapturedMessage> log() {
            return logs.getOrDefault(topic, List.of());
        }

        private boolean hasNews() {
            return readEpoch != epoch || read < log().size();
        }

        boolean isBehind() {
            return !resting || hasNews();
        }

        @Override
        public Stretch<T> read(boolean wanted) {
            synchronized (MemoryTopics.this) {
                boolean fromStart = wanted || readEpoch != epoch;
                List<CapturedMessage> log = log();
                List<Message<T>> messages = IntStream.range(fromStart ? 0 : read, log.size())
                        .mapToObj(entry -> MemoryMessage.of(log.get(entry), epoch, entry, schema))
                        .toList();
                readEpoch = epoch;
                read = log.size();
                resting = false;
                return new Stretch<>(fromStart, messages);
            }
        }

        @Override
        public void whenReadable(Runnable wake) {
            synchronized (MemoryTopics.this) {
                signal = wake;
                resting = true;
                if (hasNews()) {
                    wake.run();
                }
                MemoryTopics.this.notifyAll();
            }
        }

        @Override
        public void close() {
            synchronized (MemoryTopics.this) {
                followers.remove(this);
                MemoryTopics.this.notifyAll();
            }
        }
    }
}
