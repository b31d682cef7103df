package io.delaywheel.engine;

import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.SeriesOperations;
import io.delaywheel.Tenant;
import io.delaywheel.internal.move.Move;
import io.delaywheel.internal.tenancy.OpenWheel;
import io.delaywheel.internal.tenancy.TenantState;
import io.delaywheel.internal.tenancy.Wheels;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * The wheel in one database. Names, tags, the order of a key, a pause and a rate hold within it.
 *
 * <p>Its services ignore the caller's tenant, and join a transaction if that is on this database. A call opens the
 * wheel if need be, and throws Spring's {@code DataAccessResourceFailureException} if that fails.
 */
public final class Wheel {
    private final Wheels wheels;
    private final TenantState state;

    Wheel(Wheels wheels, TenantState state) {
        this.wheels = wheels;
        this.state = state;
    }

    /** The name of its tenant, or {@code default} for the only wheel of an engine. */
    public String name() {
        return state.tenant().name();
    }

    /** Where it lies. */
    public Tenant tenant() {
        return state.tenant();
    }

    /** Whether its tables have been found. Its database may have gone down since. */
    public boolean isOpen() {
        return state.wheel() != null;
    }

    /** Why it cannot be opened, or why this instance does not deliver from it. It reads no table. */
    public List<String> faults() {
        return state.faults();
    }

    /** Runs work whose calls on this thread all go to this wheel, through the engine, the template or an annotation. */
    public <T> T call(Supplier<T> work) {
        return wheels.within(state, work);
    }

    /** As {@link #call}, for work without a result. */
    public void run(Runnable work) {
        var unused = call(() -> {
            work.run();
            return true;
        });
    }

    /** The application's writes. */
    public Scheduler scheduler() {
        return wheels.fixed(state, Scheduler.class, OpenWheel::scheduler);
    }

    /** The operator's queries and writes. */
    public Operations operations() {
        return wheels.fixed(state, Operations.class, OpenWheel::operations);
    }

    /** Lists series, and pauses, resumes, skips or sends one. */
    public SeriesOperations series() {
        return wheels.fixed(state, SeriesOperations.class, OpenWheel::series);
    }

    /** The operator's view. */
    public Inspection inspection() {
        return wheels.fixed(state, Inspection.class, OpenWheel::inspection);
    }

    /**
     * Moves all messages and series into a wheel of this engine or another, with their ids, names, states and due times, and
     * with pauses and rates. Stop all that sends to or delivers from either wheel. If the move breaks off,
     * neither delivers until it has been run again to its end.
     *
     * @param progress hears after each batch how many this call has moved
     * @return how many this call has moved
     * @throws IllegalStateException if an instance delivers from one of them, or both have a message of one name
     */
    public long moveTo(Wheel target, LongConsumer progress) {
        return new Move(
                        wheels.open(state).store(),
                        target.wheels.open(target.state).store())
                .run(progress);
    }

    @Override
    public String toString() {
        return "Wheel[" + name() + "]";
    }
}
