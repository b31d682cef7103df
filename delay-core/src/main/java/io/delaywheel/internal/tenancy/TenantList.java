package io.delaywheel.internal.tenancy;

import io.delaywheel.NoWheelException;
import io.delaywheel.Tenant;
import io.delaywheel.Tenants;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Follows what the application's {@link Tenants} list. */
final class TenantList {
    private static final Logger log = LoggerFactory.getLogger(Tenants.class);
    private static final int MOST_NAMED = 10;

    private final Supplier<Collection<Tenant>> tenants;
    private final Consumer<TenantState> onRemoved;
    private volatile Listing listing = new Listing(Map.of(), Map.of());
    private volatile @Nullable String fault;
    private volatile boolean read;
    private @Nullable CompletableFuture<Void> reading;

    private record Listing(Map<String, TenantState> byName, Map<DataSource, List<TenantState>> bySource) {}

    TenantList(Supplier<Collection<Tenant>> tenants, Consumer<TenantState> onRemoved) {
        this.tenants = tenants;
        this.onRemoved = onRemoved;
    }

    /** The tenants as last read, by name. */
    Collection<TenantState> known() {
        return listing.byName().values();
    }

    /** As {@link #known}, after a first reading. */
    Collection<TenantState> all() {
        if (!read) {
            Waits.upToLimit(refresh());
        }
        return known();
    }

    boolean lacks(String name) {
        return read && !listing.byName().containsKey(name);
    }

    List<TenantState> on(DataSource source) {
        return listing.bySource().getOrDefault(source, List.of());
    }

    TenantState named(String name) {
        return named(name, tenant -> true);
    }

    /** Reads the list anew if the tenant of that name is missing, or is not the one that is meant. */
    TenantState named(String name, Predicate<Tenant> meant) {
        TenantState found = listing.byName().get(name);
        // A reading that was under way may be from before the tenant was added.
        for (int readings = 0; (found == null || !meant.test(found.tenant())) && readings < 2; readings++) {
            Waits.upToLimit(refresh());
            found = listing.byName().get(name);
        }
        if (found == null || !meant.test(found.tenant())) {
            throw new NoWheelException(
                    "There is no wheel for " + Text.quote(name) + ", so nobody would deliver from it. " + names()
                            + " Make it a target of the routing DataSource, or list it in a Tenants bean."
                            + (fault == null ? "" : " " + fault));
        }
        return found;
    }

    /** A sentence that names some. */
    String names() {
        Set<String> names = listing.byName().keySet();
        return names.isEmpty()
                ? "No tenant is listed."
                : "The tenants are "
                        + names.stream().limit(MOST_NAMED).map(Text::quote).collect(Collectors.joining(", "))
                        + (names.size() > MOST_NAMED ? " and more." : ".");
    }

    Optional<String> fault() {
        return Optional.ofNullable(fault);
    }

    /** Reads the list anew, on a thread that has no transaction and no tenant. */
    synchronized CompletableFuture<Void> refresh() {
        if (reading == null || reading.isDone()) {
            reading = CompletableFuture.runAsync(this::read, Threads.onePerTask("delay-tenants"));
        }
        return reading;
    }

    private void read() {
        try {
            takeIn(tenants.get());
            fault = null;
        } catch (Throwable e) {
            String text = "The tenants cannot be listed, so the last list stands: " + Text.reason(e);
            log.atLevel(fault == null ? Level.WARN : Level.DEBUG).log("{}", text);
            fault = text;
        }
        read = true;
    }

    private void takeIn(Collection<Tenant> listed) {
        Map<String, TenantState> former = listing.byName();
        Map<String, TenantState> byName = new TreeMap<>();
        IdentityHashMap<DataSource, List<TenantState>> bySource = new IdentityHashMap<>();
        for (Tenant tenant : listed) {
            TenantState known = former.get(tenant.name());
            TenantState state = known != null && known.tenant().equals(tenant) ? known : new TenantState(tenant);
            if (byName.put(tenant.name(), state) != null) {
                throw new IllegalArgumentException(
                        "Two are named " + Text.quote(tenant.name()) + ". Give each a name of its own.");
            }
            bySource.computeIfAbsent(tenant.dataSource(), unused -> new ArrayList<>())
                    .add(state);
        }
        listing = new Listing(byName, bySource);
        for (TenantState state : former.values()) {
            if (!state.equals(byName.get(state.tenant().name()))) {
                state.remove();
                onRemoved.accept(state);
            }
        }
    }
}
