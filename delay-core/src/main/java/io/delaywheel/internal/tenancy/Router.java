package io.delaywheel.internal.tenancy;

import io.delaywheel.NoWheelException;
import io.delaywheel.Tenants;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.HeldConnection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Finds the wheel of a call. An open transaction counts most, since the message must commit with the caller's data: a routing
 * data source keeps a transaction on its first target, whatever its key says later.
 */
final class Router {
    private static final String BY_NAME = " Or name the wheel, as in engine.wheel(name).run(work).";

    private final Tenants tenants;
    private final TenantList list;
    private final Function<TenantState, OpenWheel> open;
    private final Runnable openUntried;

    Router(Tenants tenants, TenantList list, Function<TenantState, OpenWheel> open, Runnable openUntried) {
        this.tenants = tenants;
        this.list = list;
        this.open = open;
        this.openUntried = openUntried;
    }

    TenantState route() {
        list.all();
        TenantState current = current();
        List<HeldConnection> held = HeldConnection.ofThisThread();
        if (current != null && held.isEmpty()) {
            return current;
        }

        List<HeldConnection> transactions =
                held.stream().filter(HeldConnection::carriesOpenTransaction).toList();
        List<TenantState> fitting = transactions.stream()
                .flatMap(one -> ownersOrRefuse(one, current).stream())
                .toList();
        if (current != null
                && (fitting.isEmpty()
                        || fitting.contains(current)
                        || fitting.stream()
                                .anyMatch(
                                        one -> one.wheel() != null && Objects.equals(one.wheel(), current.wheel())))) {
            return current;
        }
        if (fitting.isEmpty()) {
            // A listener after the commit belongs to the transaction that has just ended.
            return only(held.stream().flatMap(one -> owners(one).stream()).toList());
        }
        if (current != null
                && transactions.stream()
                        .anyMatch(one -> !list.on(one.dataSource()).isEmpty())) {
            throw new NoWheelException("The tenant is "
                    + Text.quote(current.tenant().name())
                    + ", but the open transaction is on the database of "
                    + Text.quote(fitting.get(0).tenant().name()) + ". Use the tenant's transaction manager." + BY_NAME);
        }
        return only(fitting);
    }

    /** A router's key may have been given another target since the list was read. */
    private @Nullable TenantState current() {
        if (tenants instanceof RoutingTenants routing) {
            return routing.currentTenant()
                    .map(target -> list.named(
                            target.name(), listed -> listed.dataSource().equals(target.dataSource())))
                    .orElse(null);
        }
        String name = tenants.current();
        return name == null ? null : list.named(name);
    }

    private TenantState only(List<TenantState> fitting) {
        if (fitting.isEmpty()) {
            throw new NoWheelException(
                    "The call fits no wheel: the thread has no tenant that is known, and no transaction on a tenant's database. "
                            + list.names()
                            + " Set the tenant, or call from a @Transactional method whose manager is for one of them."
                            + BY_NAME);
        }
        if (fitting.stream().anyMatch(one -> one.tenant().schema() != null)) {
            throw new NoWheelException(
                    "The call's transaction does not tell which schema it is for. Have Tenants.current() give the tenant's name."
                            + BY_NAME);
        }
        if (fitting.size() > 1 && fitting.stream().map(open).distinct().count() > 1) {
            throw new NoWheelException("The call fits several wheels, since transactions are open on "
                    + fitting.stream()
                            .map(one -> Text.quote(one.tenant().name()))
                            .collect(Collectors.joining(" and ")) + ". Make it outside all but one." + BY_NAME);
        }
        return fitting.get(0);
    }

    /** Only an open wheel knows its address. Other tenants' databases are waited for only if nothing else tells. */
    private List<TenantState> ownersOrRefuse(HeldConnection transaction, @Nullable TenantState current) {
        List<TenantState> owners = owners(transaction);
        // A tenant's own data source may hold another's connection, as with Hibernate.
        if (current != null
                && current.wheel() == null
                && !owners.contains(current)
                && (owners.isEmpty() || !list.on(transaction.dataSource()).isEmpty())) {
            var unused = open.apply(current);
            owners = owners(transaction);
        }
        if (owners.isEmpty()
                && (current == null
                        || RoutingTenants.routerIn(transaction.dataSource()).isPresent())) {
            openUntried.run();
            owners = owners(transaction);
        }
        if (owners.isEmpty()
                && RoutingTenants.routerIn(transaction.dataSource()).isPresent()
                && serves(transaction.dataSource())) {
            throw new NoWheelException(
                    "The open transaction is on a database that has no wheel, or whose wheel is not open yet. "
                            + list.names()
                            + " Make it a target of the routing DataSource, or list it in a Tenants bean.");
        }
        return owners;
    }

    /** Another routing data source may be for databases that have nothing to do with the wheels. */
    private boolean serves(DataSource routing) {
        return RoutingTenants.targetsOf(routing).values().stream()
                        .anyMatch(target -> !list.on(target).isEmpty())
                || RoutingTenants.targetsOf(routing).isEmpty();
    }

    /** Whether a tenant's wheel may work on a connection. */
    boolean leadsTo(TenantState tenant, HeldConnection held) {
        tenant.requireListed();
        for (TenantState owner : owners(held)) {
            TenantState.Opened opened = owner.opened();
            if (opened != null
                    && opened.wheel().equals(tenant.wheel())
                    && (!opened.isReplica() || held.carriesOpenTransaction())) {
                return true;
            }
        }
        return false;
    }

    /** Even a tenant's own data source is not believed where the address is another's: Hibernate can bring its own connections. */
    private List<TenantState> owners(HeldConnection held) {
        String url = held.url();
        List<TenantState> direct = list.on(held.dataSource());
        if (direct.stream()
                .map(TenantState::opened)
                .anyMatch(opened -> opened == null || opened.place().url().equals(url))) {
            return direct;
        }
        List<TenantState> reached = list.known().stream()
                .filter(tenant -> reaches(held, url, tenant.opened()))
                .toList();
        return reached.isEmpty() ? direct : reached;
    }

    private static boolean reaches(HeldConnection held, String url, TenantState.@Nullable Opened opened) {
        return opened != null
                && opened.place().url().equals(url)
                && (opened.wheel().store().database().schema() != null
                        || opened.place().equals(held.place()));
    }
}
