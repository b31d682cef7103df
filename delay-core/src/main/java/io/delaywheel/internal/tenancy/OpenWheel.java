package io.delaywheel.internal.tenancy;

import static java.util.Objects.requireNonNull;

import io.delaywheel.BulkOperations;
import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.SeriesOperations;
import io.delaywheel.internal.admin.JdbcBulkOperations;
import io.delaywheel.internal.admin.JdbcInspection;
import io.delaywheel.internal.admin.JdbcOperations;
import io.delaywheel.internal.runtime.Listeners;
import io.delaywheel.internal.runtime.Sharing;
import io.delaywheel.internal.runtime.Supervisor;
import io.delaywheel.internal.scheduling.JdbcAdopter;
import io.delaywheel.internal.scheduling.JdbcScheduler;
import io.delaywheel.internal.scheduling.JdbcSeriesOperations;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.Publisher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One wheel whose tables have been found, with all that can be done to it. */
public final class OpenWheel {
    private final String name;
    private final Store store;
    private final @Nullable Publisher publisher;
    private final @Nullable Sharing sharing;
    private final Listeners listener;
    private final Scheduler scheduler;
    private final Operations operations;
    private final SeriesOperations series;
    private final BulkOperations bulk;
    private final Inspection inspection;
    private volatile @Nullable Supervisor supervisor;
    private boolean started;
    private boolean closed;

    OpenWheel(String name, Store store, EngineParts parts, @Nullable Sharing sharing) {
        this.name = name;
        this.store = store;
        this.publisher = parts.publisher();
        this.sharing = sharing;
        this.listener = sharing == null ? parts.listeners() : parts.listeners().forWheel(name);
        this.scheduler = new JdbcScheduler(store, listener, this::hint, parts.requireTransaction());
        this.operations = new JdbcOperations(store);
        this.series = new JdbcSeriesOperations(store, listener, this::hint);
        this.bulk = new JdbcBulkOperations(store, listener, this::hint);
        this.inspection = new JdbcInspection(store, () -> {
            Supervisor current = supervisor;
            return current == null ? null : current.self();
        });
    }

    String name() {
        return name;
    }

    public Store store() {
        return store;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Adopter adopter() {
        return new JdbcAdopter(store, listener.forIntake(), this::hint);
    }

    public Operations operations() {
        return operations;
    }

    public SeriesOperations series() {
        return series;
    }

    public BulkOperations bulk() {
        return bulk;
    }

    public Inspection inspection() {
        return inspection;
    }

    Stream<String> faults() {
        Supervisor current = supervisor;
        return Stream.concat(
                store.compatibility().fault().stream(), current == null ? Stream.empty() : current.stall().stream());
    }

    synchronized void start() {
        if (!started && !closed && publisher != null) {
            supervisor(publisher).start();
            started = true;
        }
    }

    synchronized void step(boolean onTime) {
        supervisor(requireNonNull(publisher)).step(onTime);
    }

    void stop() {
        Supervisor stopping;
        synchronized (this) {
            stopping = supervisor;
            supervisor = null;
            started = false;
        }
        if (stopping != null) {
            stopping.stop();
        }
    }

    /** Stops it for good. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        stop();
    }

    private Supervisor supervisor(Publisher publisher) {
        Supervisor current = supervisor;
        if (current == null) {
            current = new Supervisor(store, publisher, listener, sharing);
            supervisor = current;
        }
        return current;
    }

    private void hint(Pointer pointer) {
        Supervisor current = supervisor;
        if (current != null) {
            current.hint(pointer);
        }
    }
}
