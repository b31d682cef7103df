package io.delaywheel.contract;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.EngineSettings;
import io.delaywheel.Receipt;
import io.delaywheel.Tenant;
import io.delaywheel.Tenants;
import io.delaywheel.engine.Engine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** Databases and engines that are closed after each test, and a thread's tenant. */
@Timeout(value = 3, unit = TimeUnit.MINUTES)
abstract class WithTenants {
    static final Duration HOUR = Duration.ofHours(1);

    final StepClock clock = new StepClock();
    final Outbox outbox = new Outbox();
    final List<Tenant> listed = new CopyOnWriteArrayList<>();

    private static final ThreadLocal<String> KEY = new ThreadLocal<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    /** Gives {@link #listed}, and the tenant of {@link #as}. */
    final Tenants tenants = new Tenants() {
        @Override
        public Collection<Tenant> all() {
            return List.copyOf(listed);
        }

        @Override
        public String current() {
            return KEY.get();
        }
    };

    @AfterEach
    void closeAll() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    HikariDataSource database(TestDatabase kind) {
        return closing(kind.create());
    }

    /** A new H2 database with all that another holds now, by way of a dump in the folder. */
    HikariDataSource copyOf(DataSource original, Path folder) {
        HikariDataSource copy = database(TestDatabase.H2);
        new JdbcTemplate(original).execute("SCRIPT TO '" + folder.resolve("dump.sql") + "'");
        new JdbcTemplate(copy).execute("RUNSCRIPT FROM '" + folder.resolve("dump.sql") + "'");
        return copy;
    }

    /** Lists a tenant with a new database. */
    HikariDataSource tenant(String name, TestDatabase kind) {
        HikariDataSource pool = database(kind);
        listed.add(new Tenant(name, pool));
        return pool;
    }

    static AbstractRoutingDataSource routing(Map<String, ? extends DataSource> targets, DataSource fallback) {
        AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return KEY.get();
            }
        };
        router.setTargetDataSources(new HashMap<>(targets));
        router.setDefaultTargetDataSource(fallback);
        router.afterPropertiesSet();
        return router;
    }

    static EngineSettings.Builder settings() {
        return EngineSettings.builder().shutdownTimeout(Duration.ZERO);
    }

    Engine stepped(Engine.Builder builder) {
        return stepped(builder, settings());
    }

    Engine stepped(Engine.Builder builder, EngineSettings.Builder settings) {
        return closing(builder.settings(settings.build())
                .publisher(outbox)
                .clock(clock)
                .open());
    }

    Engine live(EngineSettings.Builder settings) {
        Engine engine = closing(Engine.forTenants(tenants)
                .settings(settings.build())
                .publisher(outbox)
                .open());
        engine.start();
        return engine;
    }

    static <T> T as(String tenant, Supplier<T> work) {
        String outer = KEY.get();
        KEY.set(tenant);
        try {
            return work.get();
        } finally {
            KEY.set(outer);
        }
    }

    static <T> T inTransaction(DataSource source, Supplier<T> work) {
        return new TransactionTemplate(new DataSourceTransactionManager(source)).execute(status -> work.get());
    }

    static Receipt send(Engine engine, String text) {
        return engine.scheduler().schedule(Cases.message(text, HOUR).build());
    }

    static int stored(DataSource database) {
        return new JdbcTemplate(database).queryForObject("SELECT COUNT(*) FROM delay_message", Integer.class);
    }

    void advance(Engine engine, Duration duration) {
        clock.advance(duration);
        engine.step();
    }
}
