package io.delaywheel.pulsar;

import static java.util.stream.Collectors.toSet;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.compacted.ReaderSetup;
import io.delaywheel.pulsar.internal.listener.FailureStreak;
import io.delaywheel.pulsar.internal.listener.HandlerFailures;
import io.delaywheel.pulsar.internal.listener.HandlerThread;
import io.delaywheel.pulsar.internal.listener.HandlerThread.UserCode;
import io.delaywheel.pulsar.internal.listener.KeyRetries;
import io.delaywheel.spi.Checkpoint;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** A listener's reading of its topic from the start: for its whole life, or for as long as it holds its checkpoint. */
final class ListenerRun<T> {

    private static final int MOST_UNDECODABLE = 10_000;

    private final CompactedOptions options;
    private final Checkpoint.@Nullable Hold hold;
    private final CompactedHandler<T> handler;
    private final HandlerThread calls;
    private final HandlerFailures failures;
    private final BooleanSupplier goesOn;
    private final CompactedReader<T> reader;
    private final KeyRetries<T> retries;
    private final Deque<Update<T>> batch = new ArrayDeque<>();
    private final Set<String> undecodable = ConcurrentHashMap.newKeySet();

    /** How many keys of a failed batch are back at the front of the line, to come with their latest values, one to a call. */
    private int putBack;

    /** Whether the rest of the batch goes one to a call. */
    private boolean singly;

    private boolean mustPause;
    private volatile int failingKeys;
    private volatile boolean caughtUp;

    ListenerRun(
            ReaderSetup<T> setup,
            Collection<String> knownKeys,
            Checkpoint.@Nullable Hold hold,
            CompactedHandler<T> handler,
            HandlerThread calls,
            HandlerFailures failures,
            BooleanSupplier goesOn) {
        this.options = setup.options();
        this.hold = hold;
        this.handler = handler;
        this.calls = calls;
        this.failures = failures;
        this.goesOn = goesOn;
        this.retries = new KeyRetries<>(options.firstBackoff(), setup.memory().bookkeepingBytes());
        this.reader = new CompactedReader<>(setup, knownKeys, closing -> {}, calls);
        try {
            if (hold != null) {
                hold.forEachKey(reader::know);
            }
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    boolean isLost() {
        return hold != null && hold.isLost();
    }

    boolean isCaughtUp() {
        return caughtUp;
    }

    @Nullable
    Duration age() {
        return reader.age();
    }

    int failingKeys() {
        return failingKeys;
    }

    int undecodableKeys() {
        return undecodable.size();
    }

    /** Tells once that there was no room for a failed key's own pause. */
    boolean takePause() {
        boolean wanted = mustPause && batch.isEmpty();
        mustPause &= !wanted;
        return wanted;
    }

    /** Reads the next batch. A thread that takes over from a blocked one first finishes that one's. */
    void fill(boolean mayWait) {
        if (batch.isEmpty() && putBack > 0) {
            batch.addAll(reader.receiveBatch(putBack, Duration.ZERO));
            putBack = batch.isEmpty() ? 0 : putBack - batch.size();
        } else if (batch.isEmpty()) {
            singly = false;
            Duration wait = retries.offerDue(reader::offerAgain);
            // The loss of a checkpoint wakes nobody.
            Duration most = hold == null ? wait : Collections.min(List.of(wait, Duration.ofSeconds(1)));
            batch.addAll(reader.receiveBatch(options.batchSize(), mayWait ? most : Duration.ZERO));
        }
    }

    void handle() {
        while (goesOn.getAsBoolean() && !isLost() && !batch.isEmpty()) {
            if (handler instanceof CompactedBatchHandler<T> together && !singly && batch.size() > 1) {
                handleTogether(together);
            } else {
                handle(batch.remove());
            }
            failingKeys = retries.size();
        }
        caughtUp |= batch.isEmpty() && putBack == 0 && reader.isCaughtUp();
    }

    private void handleTogether(CompactedBatchHandler<T> together) {
        List<Update<T>> updates = batch.stream()
                .filter(update -> update.failure().isEmpty() && !calls.isBusyWith(update.key()))
                .toList();
        Set<String> keys = updates.stream().map(Update::key).collect(toSet());
        singly = true;
        if (updates.size() > 1
                && calls.call(keys, () -> commit(updates, () -> together.onUpdates(updates)), e -> {
                    failed(e);
                    batch.removeIf(update -> keys.contains(update.key()));
                    reader.putBack(updates);
                    putBack = updates.size();
                    failures.report(e, "for a batch of " + updates.size(), " It gets them again one by one.");
                })) {
            batch.removeIf(update -> keys.contains(update.key()));
            keys.forEach(retries::forget);
            keys.forEach(undecodable::remove);
        }
    }

    private void handle(Update<T> update) {
        FailureStreak streak = retries.forget(update.key());

        undecodable.remove(update.key());
        if (calls.isBusyWith(update.key())) {
            putOff(update, streak);
        } else if (update.failure().isPresent()) {
            if (undecodable.size() < MOST_UNDECODABLE) {
                undecodable.add(update.key());
            }
            UserCode call = () -> commit(List.of(update), () -> handler.onUndecodable(update));
            if (hold == null) {
                failures.signal("onUndecodable", Set.of(update.key()), call);
            } else {
                calls.call(Set.of(update.key()), call, e -> retryLater(update, streak, e));
            }
        } else {
            calls.call(
                    Set.of(update.key()),
                    () -> commit(List.of(update), () -> handler.onUpdate(update)),
                    e -> retryLater(update, streak, e));
        }
    }

    /** A value that does not decode gets no mark, so it comes again after a restart, perhaps to a mended class. */
    private void commit(List<Update<T>> updates, UserCode code) throws Exception {
        if (hold == null) {
            code.run();
            return;
        }
        Map<String, OptionalLong> marks = new HashMap<>();
        for (Update<T> update : updates) {
            long mark = update.failure().isPresent()
                    ? Checkpoint.NO_MARK
                    : update.state().mark();
            marks.put(update.key(), update.isDeleted() ? OptionalLong.empty() : OptionalLong.of(mark));
        }
        hold.commit(marks, () -> {
            try {
                code.run();
            } catch (Exception e) {
                ReflectionUtils.rethrowRuntimeException(e);
            }
        });
    }

    /** A call that was left behind may yet commit. Giving up the checkpoint fences it off, or shows that it has. */
    private void failed(Throwable failure) {
        if (hold != null && failure instanceof HandlerThread.LeftBehindException) {
            hold.close();
        }
    }

    private void retryLater(Update<T> update, FailureStreak streak, Throwable failure) {
        failed(failure);
        if (!isLost()) {
            Duration pause = putOff(update, streak);
            failures.report(
                    failure,
                    "for key " + Text.quote(update.key()) + " (attempt " + streak.length() + ")",
                    " It gets the key again in " + pause.toMillis() + " ms.");
        }
    }

    /** With no room for one more key's own pause, the key goes to the back of the line and the listener pauses. */
    private Duration putOff(Update<T> update, FailureStreak streak) {
        Update<T> key = reader.setAside(update);
        if (!retries.isFull()) {
            return retries.add(key, streak);
        }
        reader.offerAgain(key);
        mustPause = true;
        return options.firstBackoff();
    }

    /** Ends a read in progress, and lets a call of the handler commit. */
    void stopReading() {
        reader.close();
    }

    void close() {
        reader.close();
        if (hold != null) {
            hold.close();
        }
    }
}
