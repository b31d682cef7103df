package io.delaywheel.internal.tenancy;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.delaywheel.EngineSettings;
import io.delaywheel.internal.Threads;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.Place;
import io.delaywheel.internal.runtime.Sharing;
import io.delaywheel.internal.tables.Pace;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.WheelRow;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.BadSqlGrammarException;

/** Opens a tenant's wheel, or finds that it is another tenant's. */
final class WheelOpener {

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
                    "Its database takes no writes, and has not been seen to follow a wheel that is open. Let it catch up, make it writable, or leave it out of the tenants.");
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
            OpenWheel primary = wheelId(database)
                    .flatMap(id -> withId(id).replicatedTo(database))
                    .orElseThrow(NoPrimaryException::new);
            tenant.opened(new TenantState.Opened(primary, place, database));
            return;
        }
        Store store = Store.open(database, new Pace(settings, wheels), parts.clock());
        synchronized (locks.get(store.wheelId())) {
            OpenWheel wheel = withId(store.wheelId())
                    .withTablesOf(database)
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

    private Twins withId(UUID id) {
        return new Twins(list.known().stream()
                .map(TenantState::wheel)
                .filter(Objects::nonNull)
                .filter(wheel -> wheel.store().wheelId().equals(id))
                .distinct()
                .toList());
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
}
