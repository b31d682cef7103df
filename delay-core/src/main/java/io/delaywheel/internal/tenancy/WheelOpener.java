package io.delaywheel.internal.tenancy;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.delaywheel.EngineSettings;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.Place;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.runtime.Sharing;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.tables.Pace;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.WheelRow;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.BadSqlGrammarException;

/**
 * Opens a tenant's wheel, or finds that it is another tenant's. Both a replica and a second pool show the same wheel id as
 * their primary, but so does a database that was made as a copy, which is a wheel of its own.
 */
final class WheelOpener {
    private static final Duration PROBE_WAIT = Duration.ofSeconds(2);

    private final EngineParts parts;
    private final Sharing sharing;
    private final TenantList list;
    private final Router router;
    private final IntSupplier wheels;
    private final Set<TenantState> lookedAt = ConcurrentHashMap.newKeySet();
    private final LoadingCache<UUID, Object> locks =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build(id -> new Object());

    /** A replica waits for the tenant that it is a copy of. */
    static final class NoPrimaryException extends DataAccessResourceFailureException {
        private static final long serialVersionUID = 1L;

        NoPrimaryException() {
            super(
                    "Its database takes no writes, and is not the replica of one wheel that is open. Make it writable, or leave it out of the tenants.");
        }
    }

    WheelOpener(EngineParts parts, Sharing sharing, TenantList list, Router router, IntSupplier wheels) {
        this.parts = parts;
        this.sharing = sharing;
        this.list = list;
        this.router = router;
        this.wheels = wheels;
    }

    void open(TenantState tenant) {
        if (tenant.tenant().schema() == null
                && RoutingTenants.routerIn(tenant.tenant().dataSource()).isPresent()) {
            throw new IllegalArgumentException(
                    "Its DataSource routes, so delivery would reach the default target alone. Give the tenant its own target.");
        }
        EngineSettings settings = parts.settingsOf(tenant.tenant());
        Database database = Database.of(tenant.tenant().dataSource(), settings, held -> router.leadsTo(tenant, held));
        Place place = database.alone(Place::of);
        if (isReadOnly(database)) {
            List<OpenWheel> primaries = wheelId(database).map(this::withId).orElse(List.of());
            if (primaries.size() != 1) {
                throw new NoPrimaryException();
            }
            tenant.opened(new TenantState.Opened(primaries.get(0), place, database));
            return;
        }
        Store store = Store.open(database, new Pace(settings, wheels), parts.clock());
        synchronized (locks.get(store.wheelId())) {
            OpenWheel wheel = sameTables(database, withId(store.wheelId()))
                    .orElseGet(() -> new OpenWheel(tenant.tenant().name(), store, parts, sharing));
            tenant.opened(new TenantState.Opened(wheel, place, null));
        }
    }

    /** A replica that has been promoted is opened anew, since calls may now write to it. */
    void lookForPromotions() {
        for (TenantState tenant : list.known()) {
            TenantState.Opened opened = tenant.opened();
            Database replica = opened == null ? null : opened.replica();
            if (replica != null && lookedAt.add(tenant)) {
                Threads.daemon("delay-opening", () -> lookAt(tenant, replica)).start();
            }
        }
    }

    private void lookAt(TenantState tenant, Database replica) {
        try {
            if (!isReadOnly(replica)) {
                tenant.opened(null);
            }
        } catch (DataAccessException down) {
            // It is looked at again.
        } finally {
            lookedAt.remove(tenant);
        }
    }

    private List<OpenWheel> withId(UUID id) {
        return list.known().stream()
                .map(TenantState::wheel)
                .filter(Objects::nonNull)
                .filter(wheel -> wheel.store().wheelId().equals(id))
                .distinct()
                .toList();
    }

    private static Optional<UUID> wheelId(Database database) {
        try {
            return database.alone(WheelRow::read).map(WheelRow::id);
        } catch (BadSqlGrammarException noTables) {
            return Optional.empty();
        }
    }

    private static boolean isReadOnly(Database database) {
        if (database.alone(session -> session.dialect().isReadOnly(session))) {
            return true;
        }
        try {
            wheelId(database)
                    .ifPresent(id -> database.alone(
                            session -> session.update("UPDATE delay_instance SET seen = seen WHERE 1 = 0")));
            return false;
        } catch (DataAccessResourceFailureException e) {
            throw e;
        } catch (DataAccessException refused) {
            return true;
        }
    }

    /** Writes a row that means nothing, and looks who sees it. */
    private static Optional<OpenWheel> sameTables(Database database, List<OpenWheel> twins) {
        if (twins.isEmpty()) {
            return Optional.empty();
        }
        long token = UUID.randomUUID().getLeastSignificantBits();
        database.runGuarded(session -> Flows.set(session, token, "paused", false));
        Optional<OpenWheel> same;
        try {
            same = firstThatHas(twins, "SELECT 1 FROM delay_flow WHERE destination = ?", token);
        } finally {
            database.runGuarded(session -> session.update("DELETE FROM delay_flow WHERE destination = ?", token));
        }
        if (same.isEmpty()) {
            requireOwnProducers(database, twins);
        }
        return same;
    }

    /** The broker would take one wheel's messages for repeats of the other's. */
    private static void requireOwnProducers(Database database, List<OpenWheel> twins) {
        database.alone(session -> session.first("SELECT producer FROM delay_stream LIMIT 1", Row::nextText))
                .flatMap(producer -> firstThatHas(twins, "SELECT 1 FROM delay_stream WHERE producer = ?", producer))
                .ifPresent(twin -> {
                    throw new IllegalStateException(
                            "It has the exactly-once producers of the wheel " + Text.quote(twin.name())
                                    + ", so one is a copy of the other. Empty delay_stream in the copy.");
                });
    }

    /** One that does not answer has nothing. Taking one wheel for two does no harm: they then share its shards, as two instances do. */
    private static Optional<OpenWheel> firstThatHas(List<OpenWheel> twins, String query, Object value) {
        List<CompletableFuture<Optional<OpenWheel>>> answers = twins.stream()
                .map(twin -> CompletableFuture.supplyAsync(
                                () -> twin.store()
                                        .database()
                                        .alone(session -> session.first(query, row -> twin, value)),
                                Threads.onePerTask("delay-opening"))
                        .exceptionally(down -> Optional.empty()))
                .toList();
        Waits.upTo(PROBE_WAIT, answers.stream());
        return answers.stream()
                .flatMap(answer -> answer.getNow(Optional.empty()).stream())
                .findFirst();
    }
}
