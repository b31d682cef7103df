package io.delaywheel.internal.tenancy;

import io.delaywheel.Checkpoints;
import io.delaywheel.NoWheelException;
import io.delaywheel.Scheduler;
import io.delaywheel.Tenant;
import io.delaywheel.Tenants;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import io.delaywheel.internal.checkpoint.JdbcCheckpoints;
import io.delaywheel.internal.runtime.Sharing;
import io.delaywheel.internal.runtime.Supervisor;
import io.delaywheel.spi.Adopter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.transaction.PlatformTransactionManager;

/** A wheel for each tenant. They open in the background, each on its own, and share threads and memory. */
public final class TenantWheels implements Wheels {
    private static final Logger log = LoggerFactory.getLogger(Tenants.class);
    private static final Duration ROUND = Duration.ofSeconds(2);

    /** A start waits this long, so that the first calls need not. */
    static final Duration START_WAIT = Duration.ofSeconds(3);

    private final Tenants tenants;
    private final @Nullable String home;
    private final EngineParts parts;
    private final TenantList list;
    private final Router router;
    private final WheelOpener opener;
    private final OpeningQueue opening;
    private final WaitingCallers callers = new WaitingCallers();
    private final Sharing sharing = new Sharing(this::count);
    private final StrandedWatch stranded = new StrandedWatch();
    private final AtomicInteger count = new AtomicInteger();

    @SuppressWarnings("ThreadLocalUsage") // each engine has its own choice
    private final ThreadLocal<TenantState> chosen = new ThreadLocal<>();

    private @Nullable CountDownLatch stop;

    /** Takes the name of the home wheel, if that is not the one which the tenants give. */
    public TenantWheels(Tenants tenants, UnaryOperator<Tenant> adjustment, @Nullable String home, EngineParts parts) {
        this.tenants = tenants;
        this.home = home;
        this.parts = parts;
        this.list = new TenantList(() -> tenants.all().stream().map(adjustment).toList(), this::retire);
        this.router =
                new Router(tenants, list, this::open, () -> openAll(Waits.LIMIT, tenant -> tenant.failure() == null));
        this.opener = new WheelOpener(parts, sharing, list, router, this::count);
        this.opening = new OpeningQueue(tenant -> {
            opener.open(tenant);
            admit(tenant);
        });
    }

    private int count() {
        return count.get();
    }

    private synchronized void admit(TenantState tenant) {
        OpenWheel wheel = tenant.wheel();
        if (tenant.isRemoved()) {
            retire(tenant);
        } else if (wheel != null && tenant.isAlias()) {
            // Two schemas that are one were hardly meant so: their names differ in case alone.
            log.atLevel(tenant.tenant().schema() == null ? Level.INFO : Level.WARN)
                    .log(
                            "The tenant {} leads to the wheel {}.",
                            Text.quote(tenant.tenant().name()),
                            Text.quote(wheel.name()));
        } else if (wheel != null && stop != null) {
            wheel.start();
        }
        recount();
    }

    /** The other ways to its wheel are opened anew, and one of them takes it over. */
    private synchronized void retire(TenantState tenant) {
        OpenWheel wheel = tenant.wheel();
        if (wheel != null && !tenant.isAlias()) {
            list.known().stream().filter(other -> wheel.equals(other.wheel())).forEach(other -> other.opened(null));
            Consumer<OpenWheel> report =
                    list.lacks(tenant.tenant().name()) ? StrandedWatch::reportRemoved : StrandedWatch::reportReplaced;
            Threads.daemon("delay-stop", () -> {
                        wheel.close();
                        report.accept(wheel);
                    })
                    .start();
        }
        recount();
    }

    private void recount() {
        count.set((int) list.known().stream()
                .filter(tenant -> tenant.wheel() != null && !tenant.isAlias())
                .count());
    }

    @Override
    public List<TenantState> all() {
        return list.all().stream().filter(tenant -> !tenant.isAlias()).toList();
    }

    @Override
    public TenantState named(String name) {
        return list.named(name);
    }

    @Override
    public TenantState current() {
        TenantState given = chosen.get();
        return given != null ? given : router.route();
    }

    @Override
    public TenantState home() {
        return homeName()
                .map(list::named)
                .orElseThrow(() -> new NoWheelException("Intake and checkpoints use the home wheel, and there is none. "
                        + list.names() + " Set delay.home-wheel to one of them."));
    }

    Optional<String> homeName() {
        list.all();
        return Optional.ofNullable(home != null ? home : tenants.home());
    }

    @Override
    public OpenWheel open(TenantState tenant) {
        return open(tenant, Waits.LIMIT);
    }

    private OpenWheel open(TenantState tenant, Duration wait) {
        tenant.requireListed();
        if (tenant.wheel() == null) {
            callers.await(tenant.tenant().dataSource(), opening.add(tenant, true), wait);
            if (tenant.failure() instanceof WheelOpener.NoPrimaryException) {
                openAll(wait, other -> other.failure() == null);
                callers.await(tenant.tenant().dataSource(), opening.add(tenant, true), wait);
            }
        }
        OpenWheel wheel = tenant.wheel();
        if (wheel == null) {
            RuntimeException failure = tenant.failure();
            throw new DataAccessResourceFailureException(
                    "The wheel " + Text.quote(tenant.tenant().name())
                            + (failure == null
                                    ? " is not open yet. Its database does not answer, or its migration waits for an open transaction or a free connection."
                                    : " cannot be opened: " + Text.reason(failure)),
                    failure);
        }
        return wheel;
    }

    private void openAll(Duration wait, Predicate<TenantState> which) {
        Waits.upTo(
                wait,
                list.known().stream()
                        .filter(tenant -> tenant.wheel() == null)
                        .filter(which)
                        .map(tenant -> opening.add(tenant, false)));
    }

    @Override
    public <T> T within(TenantState tenant, Supplier<T> work) {
        TenantState outer = chosen.get();
        chosen.set(tenant);
        try {
            return work.get();
        } finally {
            if (outer == null) {
                chosen.remove();
            } else {
                chosen.set(outer);
            }
        }
    }

    @Override
    public <T> T routed(Class<T> type, Function<OpenWheel, T> service) {
        return service(this::current, type, service);
    }

    @Override
    public <T> T fixed(TenantState tenant, Class<T> type, Function<OpenWheel, T> service) {
        return service(() -> tenant, type, service);
    }

    private <T> T service(Supplier<TenantState> tenant, Class<T> type, Function<OpenWheel, T> service) {
        return Routed.of(type, () -> {
            OpenWheel wheel = open(tenant.get());
            if (parts.publisher() == null && type == Scheduler.class) {
                stranded.used(wheel);
            }
            return service.apply(wheel);
        });
    }

    @Override
    public Adopter adopter() {
        requireHome();
        return Routed.of(Adopter.class, () -> open(home()).adopter());
    }

    /** A list that cannot be read just now is no reason to stop a start. */
    void requireHome() {
        list.all();
        if (list.fault().isEmpty()) {
            home();
        }
    }

    @Override
    public Checkpoints checkpoints(Supplier<List<? extends PlatformTransactionManager>> managers) {
        return new HomeCheckpoints(this, parts.settings(), wait -> {
            TenantState tenant = home();
            DataSource target = tenant.tenant().dataSource();
            return new JdbcCheckpoints(
                    open(tenant, wait).store(),
                    tenants instanceof RoutingTenants routing ? routing.sourceOf(target) : target,
                    managers);
        });
    }

    @Override
    public List<String> faults() {
        return list
                .fault()
                .or(() -> Optional.ofNullable(home)
                        .filter(list::lacks)
                        .map(name -> "The home wheel " + Text.quote(name) + " is no tenant. " + list.names()))
                .stream()
                .toList();
    }

    @Override
    public void start() {
        CountDownLatch until = new CountDownLatch(1);
        synchronized (this) {
            if (stop != null) {
                return;
            }
            stop = until;
            if (parts.publisher() != null) {
                sharing.threads().start();
            }
            openWheels().forEach(OpenWheel::start);
        }
        Waits.upTo(START_WAIT, Stream.of(list.refresh()));
        openAll(START_WAIT, tenant -> true);
        faults().stream().filter(unused -> list.fault().isEmpty()).forEach(log::warn);
        Threads.daemon("delay-tenants-watch", () -> follow(until)).start();
    }

    private void follow(CountDownLatch until) {
        while (until.getCount() > 0) {
            opener.lookForPromotions();
            openAll(Duration.ZERO, tenant -> true);
            try {
                if (!until.await(ROUND.toMillis(), TimeUnit.MILLISECONDS)) {
                    Waits.upTo(ROUND, Stream.of(list.refresh()));
                }
            } catch (InterruptedException e) {
                log.debug("The watch of the tenants ignores an interrupt");
            }
        }
    }

    private List<OpenWheel> openWheels() {
        return list.known().stream()
                .map(TenantState::wheel)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    @Override
    public void step(boolean onTime) {
        Waits.upToLimit(list.refresh());
        list.known().forEach(this::open);
        openWheels().forEach(wheel -> wheel.step(onTime));
    }

    /** All stop at once, so that one whose database hangs keeps no other from handing its shards over. */
    @Override
    public void stop() {
        synchronized (this) {
            if (stop != null) {
                stop.countDown();
                stop = null;
            }
        }
        Waits.upTo(
                Supervisor.threadWait(parts.settings()).multipliedBy(2),
                openWheels().stream()
                        .map(wheel -> CompletableFuture.runAsync(wheel::stop, Threads.onePerTask("delay-stop"))));
        sharing.threads().stop();
    }
}
