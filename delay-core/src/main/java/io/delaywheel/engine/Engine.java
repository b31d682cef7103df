package io.delaywheel.engine;

import io.delaywheel.EngineSettings;
import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.SeriesOperations;
import io.delaywheel.UnsupportedDatabaseException;
import io.delaywheel.internal.admin.JdbcInspection;
import io.delaywheel.internal.admin.JdbcOperations;
import io.delaywheel.internal.jdbc.TransactionWatch;
import io.delaywheel.internal.runtime.Listeners;
import io.delaywheel.internal.runtime.Supervisor;
import io.delaywheel.internal.scheduling.JdbcAdopter;
import io.delaywheel.internal.scheduling.JdbcScheduler;
import io.delaywheel.internal.scheduling.JdbcSeriesOperations;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.Publisher;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;

/**
 * One instance of a wheel. Any number of instances may share a database.
 *
 * <p>{@link #scheduler()} and {@link #operations()} work from {@link Builder#open()} on, whether or not the engine runs.
 * While it runs, it delivers its share of the messages on four threads and at most four connections. Each
 * listener gets one more thread while it has events to hear.
 */
public final class Engine implements AutoCloseable {

    private final Store store;
    private final @Nullable Publisher publisher;
    private final Listeners listener;
    private final Scheduler scheduler;
    private final Operations operations;
    private final SeriesOperations series;
    private final Inspection inspection;
    private volatile @Nullable Supervisor supervisor;
    private volatile boolean running;

    private Engine(Builder builder) {
        this.store = Store.open(builder.dataSource, builder.settings, builder.clock);
        this.publisher = builder.publisher;
        this.listener = new Listeners(builder.listeners);
        this.scheduler = new JdbcScheduler(store, listener, this::hint, builder.requireTransaction);
        this.operations = new JdbcOperations(store);
        this.series = new JdbcSeriesOperations(store, listener, this::hint);
        this.inspection = new JdbcInspection(store, () -> {
            Supervisor current = supervisor;
            return current == null ? null : current.self();
        });
    }

    /** Describes an engine on the application's database. */
    public static Builder builder(DataSource dataSource) {
        return new Builder(dataSource);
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

    /** The application's writes. */
    public Scheduler scheduler() {
        return scheduler;
    }

    /** Intake's writes. */
    public Adopter adopter() {
        return new JdbcAdopter(store, listener.forIntake(), this::hint);
    }

    /** The operator's queries and writes. */
    public Operations operations() {
        return operations;
    }

    /** Lists series, and pauses, resumes, skips or sends one. */
    public SeriesOperations series() {
        return series;
    }

    /** The operator's view of what is stored, what is late and who delivers. */
    public Inspection inspection() {
        return inspection;
    }

    /** The settings that it was opened with. */
    public EngineSettings settings() {
        return store.settings();
    }

    /** Starts delivering, and returns at once. It needs no broker to be up. An engine without a publisher starts nothing. */
    public synchronized void start() {
        listener.start();
        if (!running && publisher != null) {
            supervisor(publisher).start();
        }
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
        Supervisor current = supervisor;
        Stream<String> stall = current == null ? Stream.empty() : current.stall().stream();
        return Stream.of(store.compatibility().fault().stream(), stall, listener.faults())
                .flatMap(faults -> faults)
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

    private Supervisor stepped() {
        if (running || publisher == null) {
            throw new IllegalStateException("Only an engine that has a publisher and is not started can be stepped.");
        }
        return supervisor(publisher);
    }

    /**
     * Settles the publishes under way, hands the shards over, and lets the listeners hear what is queued. It waits up to
     * the shutdown time-out for the publishes, and again for the listeners. It can start again.
     */
    public synchronized void stop() {
        Supervisor stopping = supervisor;
        supervisor = null;
        running = false;
        if (stopping != null) {
            stopping.stop();
        }
        listener.stop(Supervisor.threadWait(store.settings()));
    }

    /** The same as {@link #stop()}. The data source and the publisher stay open. */
    @Override
    public void close() {
        stop();
    }

    private Supervisor supervisor(Publisher publisher) {
        Supervisor current = supervisor;
        if (current == null) {
            current = new Supervisor(store, publisher, listener);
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

    /** Collects the parts of an engine. */
    public static final class Builder {
        private final DataSource dataSource;
        private final List<DeliveryListener> listeners = new ArrayList<>();
        private EngineSettings settings = EngineSettings.DEFAULTS;
        private @Nullable Publisher publisher;
        private @Nullable Clock clock;

        private boolean requireTransaction;

        private Builder(DataSource dataSource) {
            this.dataSource = dataSource;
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
         * Creates, upgrades or checks the tables.
         *
         * @throws UnsupportedDatabaseException if the database is of an unknown kind
         * @throws SchemaVersionException if the tables do not fit this code
         */
        public Engine open() {
            return new Engine(this);
        }
    }
}
