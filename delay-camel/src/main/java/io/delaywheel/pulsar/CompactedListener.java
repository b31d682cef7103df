package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.delaywheel.internal.NoBrokerException;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.compacted.ReaderSetup;
import io.delaywheel.pulsar.internal.listener.FailureStreak;
import io.delaywheel.pulsar.internal.listener.HandlerFailures;
import io.delaywheel.pulsar.internal.listener.HandlerThread;
import io.delaywheel.spi.Checkpoint;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A thread that feeds a {@link CompactedHandler} from a {@link CompactedReader}, with one freshness check before each
 * batch. It starts while the broker is down, and outlives any failure until it is closed. With a checkpoint, it stands by
 * while another instance runs that.
 *
 * <p>A call of the handler gets five minutes, or {@link CompactedOptions#timeout()} if that is longer. Then it is
 * interrupted and counts as failed. If it still does not return, other keys go on beside it and its own key waits. The
 * schema gets as long for one value, which then counts as undecodable.
 */
public final class CompactedListener implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(CompactedListener.class);

    private final ReaderSetup<?> setup;
    private final @Nullable Checkpoint checkpoint;
    private final Function<Checkpoint.@Nullable Hold, ListenerRun<?>> newRun;
    private final Consumer<RuntimeException> onReadFailure;
    private final Runnable onCaughtUp;
    private final HandlerThread calls;
    private final HandlerFailures handlerFailures;
    private final Consumer<AutoCloseable> onClose;
    private final CountDownLatch stop = new CountDownLatch(1);
    private final CountDownLatch caughtUpOrStopped = new CountDownLatch(1);
    private FailureStreak readFailures;
    private boolean signalled;
    private volatile @Nullable ListenerRun<?> run;
    private volatile @Nullable String fault;
    /** When the last check of an ended run began. */
    private volatile @Nullable Long checkedNanos;

    private volatile boolean standingBy;
    private volatile boolean caughtUp;

    <T> CompactedListener(
            ReaderSetup<T> setup,
            Collection<String> knownKeys,
            @Nullable Checkpoint checkpoint,
            CompactedHandler<T> handler,
            Consumer<AutoCloseable> onClose) {
        this.setup = setup;
        this.checkpoint = checkpoint;
        this.onClose = onClose;
        this.onReadFailure = handler::onReadFailure;
        this.onCaughtUp = handler::onCaughtUp;
        this.calls = new HandlerThread(setup.topic(), this::loop);
        this.handlerFailures = new HandlerFailures(setup, calls);
        this.readFailures = new FailureStreak(setup.options().firstBackoff());
        // Each run counts its own memory, since a closed reader may still be letting go of its values.
        this.newRun = hold -> new ListenerRun<>(
                setup.withOwnMemory(), knownKeys, hold, handler, calls, handlerFailures, this::goesOn);
        this.run = checkpoint == null ? newRun.apply(null) : null;
    }

    void start() {
        calls.start(setup.options().timeout());
    }

    /** Replaces the limit of a call, for tests. */
    void limitCallsTo(Duration limit) {
        calls.watch(limit);
    }

    /** Whether every key that was live at the start has been given to the handler at least once, or was known to its checkpoint. */
    public boolean isCaughtUp() {
        return caughtUp;
    }

    /** Waits for {@link #isCaughtUp()}. False if the time runs out or the listener is closed first. */
    public boolean awaitCaughtUp(Duration timeout) throws InterruptedException {
        return caughtUpOrStopped.await(NANOSECONDS.convert(timeout), NANOSECONDS) && caughtUp;
    }

    /** How it is doing. */
    public CompactedStatus status() {
        ListenerRun<?> current = run;
        String reason = fault;
        CompactedStatus.State state;
        if (reason != null) {
            state = CompactedStatus.State.FAILING;
        } else if (standingBy) {
            state = CompactedStatus.State.STANDING_BY;
        } else {
            state = caughtUp && current != null && current.isCaughtUp()
                    ? CompactedStatus.State.FOLLOWING
                    : CompactedStatus.State.CATCHING_UP;
        }
        String name = checkpoint == null ? null : checkpoint.name();
        Long former = checkedNanos;
        Duration age = current == null ? null : current.age();
        if (age == null && former != null) {
            age = Duration.ofNanos(System.nanoTime() - former);
        }
        return current == null
                ? new CompactedStatus(setup.topic(), name, state, age, 0, 0, reason)
                : new CompactedStatus(
                        setup.topic(), name, state, age, current.failingKeys(), current.undecodableKeys(), reason);
    }

    /**
     * Stops the listener and removes its subscriptions. A handler call in progress gets {@link
     * CompactedOptions#timeout()} to finish and is then interrupted; no other follows. The handler may call this.
     */
    @Override
    public void close() {
        stop.countDown();
        caughtUpOrStopped.countDown();
        ListenerRun<?> last = run;
        if (last != null) {
            last.stopReading();
        }
        onClose.accept(this);
        Thread thread = calls.stopWatching();
        if (thread.equals(Thread.currentThread())) {
            return;
        }
        try {
            thread.join(setup.options().timeout().toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (thread.isAlive()) {
            log.warn("The handler or schema of {} is still running after the stop. Interrupting it.", topic());
            thread.interrupt();
            if (last != null) {
                last.close();
            }
        }
    }

    private String topic() {
        return Text.quote(setup.topic());
    }

    private boolean goesOn() {
        return stop.getCount() > 0 && calls.isCurrent();
    }

    private void loop() {
        while (goesOn()) {
            // Only close() ends the listener. A flag that a handler left set would fail every wait.
            Thread.interrupted();
            try {
                turn();
            } catch (RuntimeException e) {
                pauseAfter(e);
            } catch (Throwable e) {
                // A schema or a key reader of the user's can throw anything.
                pauseAfter(new IllegalStateException("Reading " + topic() + " failed", e));
            }
        }
        if (calls.isCurrent()) {
            endRun();
        }
    }

    private void turn() {
        if (caughtUp) {
            caughtUpOrStopped.countDown();
        }
        ListenerRun<?> current = run;
        if (current == null) {
            acquire(Objects.requireNonNull(checkpoint));
        } else if (current.isLost()) {
            log.info("The listener of {} reads its checkpoint anew, which was reset, taken over or in doubt.", topic());
            endRun();
        } else {
            if (current.takePause()) {
                pause(setup.options().firstBackoff());
            }
            current.fill(signalled);
            recovered();
            current.handle();
            if (goesOn() && !signalled && !current.isLost() && current.isCaughtUp()) {
                signalled = true;
                caughtUp = true;
                handlerFailures.signal("onCaughtUp", Set.of(), onCaughtUp::run);
            }
        }
    }

    private void acquire(Checkpoint wanted) {
        Checkpoint.Hold hold = wanted.acquire(setup.topic()).orElse(null);
        standingBy = hold == null;
        if (hold == null) {
            checkedNanos = null;
            recovered();
            pause(wanted.retryInterval());
            return;
        }
        try {
            run = newRun.apply(hold);
        } finally {
            if (run == null) {
                hold.close();
            }
        }
        log.info("This instance runs the checkpoint {} of {}.", Text.quote(wanted.name()), topic());
    }

    private void endRun() {
        ListenerRun<?> ended = run;
        run = null;
        signalled = false;
        if (ended != null) {
            Duration age = ended.age();
            if (age != null) {
                checkedNanos = System.nanoTime() - age.toNanos();
            }
            ended.close();
        }
    }

    private void recovered() {
        fault = null;
        if (readFailures.length() > 0) {
            readFailures = new FailureStreak(setup.options().firstBackoff());
            log.info("Reading {} again.", topic());
        }
    }

    private void pauseAfter(RuntimeException failure) {
        if (!goesOn()) {
            return;
        }
        Duration pause = readFailures.extend();
        fault = failure instanceof CompactedReadException ? failure.getMessage() : Text.reason(failure);
        log.atLevel(NoBrokerException.levelOf(String.valueOf(fault), Level.WARN))
                .log("{} The listener tries again in {} ms.", fault, pause.toMillis());
        handlerFailures.signal("onReadFailure", Set.of(), () -> onReadFailure.accept(failure));
        // An instance that cannot reach the broker leaves its checkpoint to one that can.
        if (checkpoint != null && calls.isCurrent()) {
            endRun();
        }
        pause(pause);
    }

    private void pause(Duration pause) {
        try {
            stop.await(pause.toNanos(), NANOSECONDS);
        } catch (InterruptedException e) {
            log.debug("The pause of the listener of {} was cut short.", topic());
        }
    }
}
