package io.delaywheel.spring.internal.health;

import static java.util.stream.Collectors.toSet;

import io.delaywheel.engine.Engine;
import io.delaywheel.engine.Wheel;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The latest diagnosis of each tenant's wheel. Readings run apart from each other, so a database that hangs shows as such and
 * holds up no other. The more wheels there are, the longer a reading is used.
 */
public final class WheelReadings {
    /** All wheels together are read about five times a second at most. */
    private static final Duration LIFE_PER_WHEEL = Duration.ofMillis(200);

    private static final Duration WAIT = Duration.ofSeconds(2);
    private static final Duration HANGS_AFTER = Duration.ofSeconds(5);

    /** A reading that takes longer makes room for the next. */
    private static final long TURN_MS = 100;

    private final Engine engine;
    private final WheelDiagnostics diagnostics;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final Queue<Runnable> queue = new ArrayDeque<>();
    private boolean working;

    /**
     * What is known of one wheel.
     *
     * @param diagnosis null while it cannot be read
     * @param failure why it cannot; null also before its first reading
     */
    public record Reading(
            String wheel,
            @Nullable Diagnosis diagnosis,
            @Nullable String failure) {
        public String verdict() {
            if (diagnosis != null) {
                return diagnosis.verdict();
            }
            return failure == null ? "UNKNOWN" : "DOWN";
        }
    }

    private static final class Entry {
        volatile Reading reading;
        volatile @Nullable Long readNs;
        volatile @Nullable Long startedNs;
        CompletableFuture<Void> next = CompletableFuture.completedFuture(null);

        Entry(String wheel) {
            reading = new Reading(wheel, null, null);
        }

        Reading latest() {
            Long since = startedNs;
            return since != null && System.nanoTime() - since > HANGS_AFTER.toNanos()
                    ? new Reading(reading.wheel(), null, "Its database does not answer.")
                    : reading;
        }
    }

    public WheelReadings(Engine engine, WheelDiagnostics diagnostics) {
        this.engine = engine;
        this.diagnostics = diagnostics;
    }

    public boolean areOfTenants() {
        return engine.hasTenants();
    }

    /** Reads anew those that are too old, and waits two seconds for them at most. */
    public WholeDiagnosis read() {
        List<Wheel> wheels = engine.wheels();
        entries.keySet().retainAll(wheels.stream().map(Wheel::name).collect(toSet()));
        long lifeNs = LIFE_PER_WHEEL.multipliedBy(wheels.size()).toNanos();
        CompletableFuture.allOf(
                        wheels.stream().map(wheel -> refresh(wheel, lifeNs)).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return new WholeDiagnosis(
                wheels.stream().map(wheel -> entry(wheel).latest()).toList(),
                WheelDiagnostics.abridged(diagnostics.sharedFindings()));
    }

    private Entry entry(Wheel wheel) {
        return entries.computeIfAbsent(wheel.name(), Entry::new);
    }

    private synchronized CompletableFuture<Void> refresh(Wheel wheel, long lifeNs) {
        Entry entry = entry(wheel);
        Long readNs = entry.readNs;
        if (!wheel.isOpen()) {
            entry.reading = new Reading(
                    wheel.name(), null, wheel.faults().stream().findFirst().orElse("It is being opened."));
        } else if (!entry.next.isDone()) {
            return entry.startedNs == null ? entry.next : CompletableFuture.completedFuture(null);
        } else if (readNs == null || System.nanoTime() - readNs > lifeNs) {
            CompletableFuture<Void> done = new CompletableFuture<>();
            entry.next = done;
            queue.add(() -> {
                Threads.daemon("delay-status", () -> read(wheel, entry, done)).start();
                done.copy()
                        .completeOnTimeout(null, TURN_MS, TimeUnit.MILLISECONDS)
                        .join();
            });
            if (!working) {
                working = true;
                Threads.daemon("delay-status", this::work).start();
            }
        }
        return entry.next;
    }

    private void work() {
        for (Runnable turn = nextTurn(); turn != null; turn = nextTurn()) {
            turn.run();
        }
    }

    private synchronized @Nullable Runnable nextTurn() {
        working = !queue.isEmpty();
        return queue.poll();
    }

    private void read(Wheel wheel, Entry entry, CompletableFuture<Void> done) {
        entry.startedNs = System.nanoTime();
        try {
            entry.reading = new Reading(wheel.name(), diagnostics.ofWheel(wheel), null);
        } catch (RuntimeException e) {
            entry.reading = new Reading(wheel.name(), null, "Its tables cannot be read: " + Text.reason(e));
        } finally {
            entry.readNs = System.nanoTime();
            entry.startedNs = null;
            done.complete(null);
        }
    }
}
