package io.delaywheel.engine;

import static java.util.Objects.requireNonNull;

import io.delaywheel.BulkOperations;
import io.delaywheel.Checkpoints;
import io.delaywheel.EngineSettings;
import io.delaywheel.Inspection;
import io.delaywheel.NoWheelException;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.SeriesOperations;
import io.delaywheel.Tenant;
import io.delaywheel.Tenants;
import io.delaywheel.UnsupportedDatabaseException;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.TransactionWatch;
import io.delaywheel.internal.runtime.Listeners;
import io.delaywheel.internal.runtime.Supervisor;
import io.delaywheel.internal.tenancy.EngineParts;
import io.delaywheel.internal.tenancy.OnlyWheel;
import io.delaywheel.internal.tenancy.OpenWheel;
import io.delaywheel.internal.tenancy.RoutingTenants;
import io.delaywheel.internal.tenancy.TenantWheels;
import io.delaywheel.internal.tenancy.Wheels;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.Publisher;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * One instance of a wheel. Any number of instances may share a database.
 *
 * <p>{@link #scheduler()} and {@link #operations()} work from {@link Builder#open()} on, whether or not the engine runs.
 * While it runs, it delivers its share of the messages on four threads and at most four connections. Each
 * listener gets one more thread while it has events to hear.
 *
 * <p>With {@link Tenants}, or on a data source that routes, it has a whole {@link Wheel} in each database. Each call then goes to
 * the caller's, or throws {@link NoWheelException}. The wheels share threads, the publisher, the listeners and the limit of memory.
 */
public final class Engine implements AutoCloseable {

    private final EngineParts parts;
    private final Wheels wheels;
    private final Scheduler scheduler;
    private final Operations operations;
    private final SeriesOperations series;
    private final BulkOperations bulk;
    private final Inspection inspection;
    private volatile boolean running;

    private Engine(EngineParts parts, Wheels wheels) {
        this.parts = parts;
        this.wheels = wheels;
        this.scheduler = wheels.routed(Scheduler.class, OpenWheel::scheduler);
        this.operations = wheels.routed(Operations.class, OpenWheel::operations);
        this.series = wheels.routed(SeriesOperations.class, OpenWheel::series);
        this.bulk = wheels.routed(BulkOperations.class, OpenWheel::bulk);
        this.inspection = wheels.routed(Inspection.class, OpenWheel::inspection);
    }

    /** Describes an engine on the application's database or, if that is an {@code AbstractRoutingDataSource}, on each of its targets. */
    public static Builder builder(DataSource dataSource) {
        return RoutingTenants.routerIn(dataSource).isPresent()
                ? forTenants(new RoutingTenants(Map.of("default", dataSource), dataSource))
                : new Builder(dataSource, null);
    }

    /** Describes an engine with a wheel for each tenant. */
    public static Builder forTenants(Tenants tenants) {
        return new Builder(null, tenants);
    }

    /**
     * Lets every engine see when a manager's transactions end. A call from a listener such as {@code AFTER_COMMIT} then
     * uses the connection that the thread still holds, where it would otherwise wait for a second one. Call it before
     * the manager is in use. The Spring Boot starter calls it for each manager that is a bean.
     */
    public static void watch(ConfigurableTransactionManager manager) {
        if (!manager.getTransactionExecutionListeners().contains(TransactionWatch.INSTANCE)) {
            manager.addListener(TransactionWatch.INSTANCE);
        }
    }

    /** Whether it has a wheel for each tenant, however many there are just now. */
    public boolean hasTenants() {
        return wheels instanceof TenantWheels;
    }

    /** Its wheels by name, open or not. A replica of another tenant, or a second way to its tables, is left out once it is open. */
    public List<Wheel> wheels() {
        return wheels.all().stream().map(tenant -> new Wheel(wheels, tenant)).toList();
    }

    /**
     * The wheel of a tenant.
     *
     * @throws NoWheelException if there is no such tenant
     */
    public Wheel wheel(String name) {
        return new Wheel(wheels, wheels.named(name));
    }

    /**
     * The wheel that a call on this thread would go to.
     *
     * @throws NoWheelException if it fits none, or several
     */
    public Wheel currentWheel() {
        return new Wheel(wheels, wheels.current());
    }

    /**
     * The wheel of intake and checkpoints.
     *
     * @throws NoWheelException if there are tenants, and none is named as the home
     */
    public Wheel homeWheel() {
        return new Wheel(wheels, wheels.home());
    }

    /** The application's writes. */
    public Scheduler scheduler() {
        return scheduler;
    }

    /** Intake's writes, which go to the {@link #homeWheel}. */
    public Adopter adopter() {
        return wheels.adopter();
    }

    /** The operator's queries and writes. */
    public Operations operations() {
        return operations;
    }

    /** Lists series, and pauses, resumes, skips or sends one. */
    public SeriesOperations series() {
        return series;
    }

    /** The operator's changes to many messages. */
    public BulkOperations bulk() {
        return bulk;
    }

    /** The checkpoints of listeners, whose handlers run in plain JDBC transactions on the data source. */
    public Checkpoints checkpoints() {
        return checkpoints(List::of);
    }

    /**
     * As {@link #checkpoints()}, in transactions of the first of some managers that works on the data source, such as JPA's.
     *
     * @param managers is asked when a checkpoint is named
     */
    public Checkpoints checkpoints(Supplier<List<? extends PlatformTransactionManager>> managers) {
        return wheels.checkpoints(managers);
    }

    /** The operator's view of what is stored, what is late and who delivers. */
    public Inspection inspection() {
        return inspection;
    }

    /** The settings that it was opened with. */
    public EngineSettings settings() {
        return parts.settings();
    }

    /** Starts delivering, and returns at once. It needs no broker to be up. An engine without a publisher starts nothing. */
    public synchronized void start() {
        parts.listeners().start();
        wheels.start();
        running = true;
    }

    /** Whether it is between {@link #start()} and {@link #stop()}. */
    public boolean isRunning() {
        return running;
    }

    /**
     * What is wrong with this instance, each in a few sentences: a thread has stopped turning or the tables have got a
     * newer format, so that it gives up its shards, or a listener is blocked. It is empty while all is well, and reads no table.
     */
    public List<String> faults() {
        Stream<String> ofWheels = wheels.all().stream()
                .flatMap(tenant -> tenant.faults().stream()
                        .map(fault -> hasTenants()
                                ? "The wheel " + Text.quote(tenant.tenant().name()) + ": " + fault
                                : fault));
        return Stream.concat(ofWheels, sharedFaults().stream()).toList();
    }

    /** Those of the {@link #faults} that belong to no one wheel: a listener is blocked, or the tenants cannot be listed. */
    public List<String> sharedFaults() {
        return Stream.concat(wheels.faults().stream(), parts.listeners().faults())
                .toList();
    }

    /**
     * Does on the calling thread all that is due now, and tells the listeners there, for tests with a stepped clock. It
     * does not wait for publishes; those that complete later are settled by a later step.
     *
     * @throws IllegalStateException if the engine is running or has no publisher
     */
    public synchronized void step() {
        stepped().step(false);
    }

    /**
     * As {@link #step()}, where the clock has leapt over times of series that are not to count as missed. All of them leave
     * now, which is far quicker than a step for each.
     */
    public synchronized void stepOverSeries() {
        stepped().step(true);
    }

    private Wheels stepped() {
        if (running || parts.publisher() == null) {
            throw new IllegalStateException("Only an engine that has a publisher and is not started can be stepped.");
        }
        return wheels;
    }

    /**
     * Settles the publishes under way, hands the shards over, and lets the listeners hear what is queued. It waits up to
     * the shutdown time-out for the publishes, and again for the listeners. It can start again.
     */
    public synchronized void stop() {
        running = false;
        wheels.stop();
        parts.listeners().stop(Supervisor.threadWait(parts.settings()));
    }

    /** The same as {@link #stop()}. The data source and the publisher stay open. */
    @Override
    public void close() {
        stop();
    }

    /** Collects the parts of an engine. */
    public static final class Builder {
        private final @Nullable DataSource dataSource;
        private final @Nullable Tenants tenants;
        private final List<DeliveryListener> listeners = new ArrayList<>();
        private EngineSettings settings = EngineSettings.DEFAULTS;
        private @Nullable Publisher publisher;
        private @Nullable Clock clock;

        private boolean requireTransaction;

        private @Nullable String homeWheel;
        private UnaryOperator<Tenant> adjustment = UnaryOperator.identity();

        private Builder(@Nullable DataSource dataSource, @Nullable Tenants tenants) {
            this.dataSource = dataSource;
            this.tenants = tenants;
        }

        /** Names the tenant whose wheel serves intake and checkpoints, in place of {@link Tenants#home()}. */
        public Builder homeWheel(@Nullable String name) {
            this.homeWheel = name;
            return this;
        }

        /** Changes each tenant before its wheel opens, for example to another schema in a test. It must keep the name, and the data source of a router's target. */
        public Builder adjustTenants(UnaryOperator<Tenant> adjustment) {
            this.adjustment = adjustment;
            return this;
        }

        /** Replaces the default settings. */
        public Builder settings(EngineSettings settings) {
            this.settings = settings;
            return this;
        }

        /** Where due messages go. Without one, this instance only schedules and others deliver. */
        public Builder publisher(@Nullable Publisher publisher) {
            this.publisher = publisher;
            return this;
        }

        /**
         * Has a send throw Spring's {@code IllegalTransactionStateException} unless it joins a transaction on this data
         * source. Cancels, moves, intake and {@link Scheduler#independent()} need none.
         */
        public Builder requireTransaction(boolean requireTransaction) {
            this.requireTransaction = requireTransaction;
            return this;
        }

        /** Adds a listener. */
        public Builder listener(DeliveryListener listener) {
            listeners.add(listener);
            return this;
        }

        /** Replaces the database's clock, for tests. Leases and back-off then follow it too. */
        public Builder clock(@Nullable Clock clock) {
            this.clock = clock;
            return this;
        }

        /**
         * Creates, upgrades or checks the tables. With tenants it touches no database: each wheel opens at the start or at its first call.
         *
         * @throws UnsupportedDatabaseException if the database is of an unknown kind
         * @throws SchemaVersionException if the tables do not fit this code
         */
        public Engine open() {
            EngineParts parts =
                    new EngineParts(settings, publisher, new Listeners(listeners), clock, requireTransaction);
            return new Engine(
                    parts,
                    tenants == null
                            ? new OnlyWheel(requireNonNull(dataSource), parts)
                            : new TenantWheels(tenants, adjustment, homeWheel, parts));
        }
    }
}
