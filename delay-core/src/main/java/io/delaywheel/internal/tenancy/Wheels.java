package io.delaywheel.internal.tenancy;

import io.delaywheel.Checkpoints;
import io.delaywheel.spi.Adopter;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.transaction.PlatformTransactionManager;

/** The wheels of an engine: its only one, or one for each tenant. */
public interface Wheels {
    /** One tenant for each wheel, by name. */
    List<TenantState> all();

    /** Throws {@link NoWheelException} for an unknown name. */
    TenantState named(String name);

    /** The tenant that a call on this thread is for. */
    TenantState current();

    /** The tenant that serves intake and checkpoints. */
    TenantState home();

    /** Waits for a tenant's wheel to open, and throws if it cannot. */
    OpenWheel open(TenantState tenant);

    /** Runs work during which {@link #current} is the given tenant. */
    <T> T within(TenantState tenant, Supplier<T> work);

    /** A service whose every call goes to the {@link #current} wheel. */
    <T> T routed(Class<T> type, Function<OpenWheel, T> service);

    /** A service whose every call goes to one tenant's wheel, as long as that is listed. */
    <T> T fixed(TenantState tenant, Class<T> type, Function<OpenWheel, T> service);

    Adopter adopter();

    Checkpoints checkpoints(Supplier<List<? extends PlatformTransactionManager>> managers);

    /** What is wrong beyond any one wheel. */
    List<String> faults();

    void start();

    void step(boolean onTime);

    void stop();
}
