package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.compacted.CheckDeadline;
import io.delaywheel.pulsar.internal.compacted.ReaderSetup;
import io.delaywheel.pulsar.internal.listener.FailureStreak;
import io.delaywheel.pulsar.internal.listener.HandlerThread;
import io.delaywheel.pulsar.internal.listener.SharedChecks;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * The latest value of every live key of a topic, in memory. A thread of its own follows the topic, and outlives any
 * failure until the table is closed. Any number of threads may read it.
 *
 * <p>{@link #get(String)} never gives a value that the broker had replaced before the call began. {@link #peek}, {@link
 * #size} and {@link #asMap} ask nobody, and so are as old as {@link #age()} at most.
 */
public final class CompactedTable<T> implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(CompactedTable.class);

    /** How often an idle table checks, which bounds its age and finds new partitions. */
    private static final Duration RECHECK = Duration.ofSeconds(1);

    private final ReaderSetup<T> setup;
    private final HandlerThread thread;
    private final CompactedReader<T> reader;
    private final Consumer<AutoCloseable> onClose;
    private final SharedChecks checks = new SharedChecks();
    private final Runnable wake = checks::wake;
    private final CompletableFuture<Boolean> firstCheck = checks.join();
    private final CompletableFuture<Boolean> caughtUpOrClosed = new CompletableFuture<>();
    private final ConcurrentHashMap<String, T> values = new ConcurrentHashMap<>();
    private final Map<String, T> view = Collections.unmodifiableMap(values);
    private final Map<String, Update<T>> undecodable = new ConcurrentHashMap<>();
    private volatile @Nullable Long checkedNanos;
    private volatile @Nullable String fault;
    private volatile boolean closed;

    CompactedTable(ReaderSetup<T> setup, Consumer<AutoCloseable> onClose) {
        this.setup = setup;
        this.onClose = onClose;
        this.thread = new HandlerThread(setup.topic(), this::follow);
        this.reader = new CompactedReader<>(setup, List.of(), closing -> {}, thread);
    }

    void start() {
        thread.start(setup.options().timeout());
    }

    /** Waits for the first check, and throws if that fails. */
    void load() {
        await(firstCheck);
    }

    /**
     * The latest value of a key, after a freshness check. Calls that wait at the same time share one.
     *
     * @throws CompactedReadException if freshness cannot be shown, or the value does not decode
     * @throws IllegalStateException if the table is closed
     */
    public Optional<T> get(String key) {
        return get(key, Duration.ZERO);
    }

    /** As {@link #get(String)}, but it accepts a value that was replaced up to {@code maxAge} ago, and then needs no check. */
    public Optional<T> get(String key, Duration maxAge) {
        if (maxAge.isNegative()) {
            throw new IllegalArgumentException("The age must be zero or more, not " + maxAge + ".");
        }
        Long since = checkedNanos;
        if (since == null || closed || System.nanoTime() - since >= NANOSECONDS.convert(maxAge)) {
            await(checks.join());
        }
        // A key is in the one map before it leaves the other.
        T value = values.get(key);
        Update<T> failed = value == null ? undecodable.get(key) : null;
        if (failed != null) {
            throw failed.failure().orElseThrow();
        }
        return Optional.ofNullable(value == null ? values.get(key) : value);
    }

    /**
     * The value of a key as it was last read, also while the broker is down. It is empty for one that does not decode.
     *
     * @throws CompactedReadException if the table has not caught up yet, so that an empty answer would mean nothing
     */
    public Optional<T> peek(String key) {
        T value = values.get(key);
        return value == null ? absent(key) : Optional.of(value);
    }

    private Optional<T> absent(String key) {
        if (checkedNanos == null) {
            throw notFresh("it has not been read to its end yet. Wait for the table with awaitCaughtUp", null);
        }
        // The first load may have ended just now.
        return Optional.ofNullable(values.get(key));
    }

    /** How many keys {@link #asMap} has. */
    public int size() {
        return values.size();
    }

    /** A read-only view that follows the topic, in no order. It leaves out the values that do not decode. */
    public Map<String, T> asMap() {
        return view;
    }

    /** The time since the last successful check began; empty before the first. With a healthy broker it stays near a second or below. */
    public Optional<Duration> age() {
        return Optional.ofNullable(checkedNanos).map(since -> Duration.ofNanos(System.nanoTime() - since));
    }

    /** Whether it has read the topic to its end once. */
    public boolean isCaughtUp() {
        return checkedNanos != null;
    }

    /** Waits for {@link #isCaughtUp()}. False if the time runs out or the table is closed first. */
    public boolean awaitCaughtUp(Duration timeout) throws InterruptedException {
        try {
            return caughtUpOrClosed.get(NANOSECONDS.convert(timeout), NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            return false;
        }
    }

    /** How it is doing. */
    public CompactedStatus status() {
        String reason = fault;
        CompactedStatus.State state = reason != null
                ? CompactedStatus.State.FAILING
                : isCaughtUp() ? CompactedStatus.State.FOLLOWING : CompactedStatus.State.CATCHING_UP;
        return new CompactedStatus(setup.topic(), null, state, age().orElse(null), 0, undecodable.size(), reason);
    }

    /** Stops following, fails the calls that wait, and removes the subscriptions. What is in memory stays as it is. */
    @Override
    public void close() {
        closed = true;
        caughtUpOrClosed.complete(false);
        checks.close(CheckDeadline.closed(setup));
        thread.stopWatching();
        reader.close();
        onClose.accept(this);
    }

    private void await(CompletableFuture<Boolean> check) {
        try {
            check.get(
                    setup.options()
                            .catchUpTimeout()
                            .plus(setup.options().timeout())
                            .toNanos(),
                    NANOSECONDS);
        } catch (InterruptedException e) {
            throw new CompactedReadException(CheckDeadline.interrupted(setup, e));
        } catch (TimeoutException e) {
            throw notFresh("its end was not reached in time. Compact the topic, or raise the catchUpTimeout option", e);
        } catch (ExecutionException e) {
            if (closed) {
                throw CheckDeadline.closed(setup);
            }
            throw e.getCause() instanceof CompactedReadException failure
                    ? new CompactedReadException(failure.reason(), String.valueOf(failure.getMessage()), failure)
                    : notFresh(Text.reason(e), e);
        }
    }

    private CompactedReadException notFresh(String why, @Nullable Throwable cause) {
        return new CompactedReadException(
                CompactedReadException.Reason.NOT_FRESH,
                "Cannot check the freshness of " + Text.quote(setup.topic()) + ": " + why + ".",
                cause);
    }

    private void follow() {
        FailureStreak failures = new FailureStreak(setup.options().firstBackoff());
        while (!closed && thread.isCurrent()) {
            try {
                check();
                if (failures.length() > 0) {
                    failures = new FailureStreak(setup.options().firstBackoff());
                    log.info("Reading {} again.", Text.quote(setup.topic()));
                }
                reader.whenChanged(wake);
                checks.rest(RECHECK);
                checks.gather();
            } catch (Throwable e) {
                if (!closed && thread.isCurrent()) {
                    failed(e, failures);
                }
            }
        }
    }

    private void check() {
        checks.begin();
        long startNanos = System.nanoTime();
        reader.receiveChanges(this::apply);
        checkedNanos = startNanos;
        fault = null;
        checks.passed();
        caughtUpOrClosed.complete(true);
    }

    private void apply(Update<T> update) {
        T value = update.state().value();
        boolean failed = update.state().decodingError() != null;
        if (failed) {
            undecodable.put(update.key(), update);
        }
        if (value == null) {
            values.remove(update.key());
        } else {
            values.put(update.key(), value);
        }
        if (!failed && !undecodable.isEmpty()) {
            undecodable.remove(update.key());
        }
    }

    private void failed(Throwable failure, FailureStreak failures) {
        String reason =
                failure instanceof CompactedReadException ? String.valueOf(failure.getMessage()) : Text.reason(failure);
        log.atLevel(fault == null ? Level.WARN : Level.DEBUG).log("{} The table keeps trying.", reason);
        fault = reason;
        // A broker may be back at any moment. Any other cause would only be met again, perhaps after reading the whole
        // topic.
        boolean lasting = !(failure instanceof CompactedReadException known
                && known.reason() == CompactedReadException.Reason.NOT_FRESH);
        long untilNanos = System.nanoTime() + failures.extend().toNanos();
        do {
            checks.failed(failure);
            checks.rest(Duration.ofNanos(untilNanos - System.nanoTime()));
        } while (lasting && !closed && untilNanos - System.nanoTime() > 0);
    }
}
