package io.delaywheel.internal.tenancy;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Tenant;
import io.delaywheel.Tenants;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ReflectionUtils;

/** The tenants behind some data sources: each that does not route, and each target of those that do. */
public final class RoutingTenants implements Tenants {
    /** It is the one way to learn the caller's target without taking a connection. */
    private static final Method DETERMINE_TARGET =
            requireNonNull(ReflectionUtils.findMethod(AbstractRoutingDataSource.class, "determineTargetDataSource"));

    private static final String UNLISTED = "a target that the routing DataSource does not list";

    static {
        ReflectionUtils.makeAccessible(DETERMINE_TARGET);
    }

    private final Map<String, DataSource> sources;
    private final @Nullable DataSource primary;
    private volatile Map<DataSource, String> names = Map.of();
    private volatile @Nullable String home;

    /**
     * Takes the data sources by their names. A routing one lends its targets its name, unless it is alone.
     *
     * @param primary the one that is, or by default routes to, the home of intake and checkpoints
     */
    public RoutingTenants(Map<String, DataSource> sources, @Nullable DataSource primary) {
        this.sources = new TreeMap<>(sources);
        this.primary = primary;
    }

    /** The routing data source that this is, or that it wraps. */
    public static Optional<AbstractRoutingDataSource> routerIn(DataSource source) {
        if (source instanceof AbstractRoutingDataSource router) {
            return Optional.of(router);
        }
        if (source instanceof DelegatingDataSource proxy) {
            return Optional.ofNullable(proxy.getTargetDataSource()).flatMap(RoutingTenants::routerIn);
        }
        try {
            return source.isWrapperFor(AbstractRoutingDataSource.class)
                    ? Optional.ofNullable(source.unwrap(AbstractRoutingDataSource.class))
                    : Optional.empty();
        } catch (SQLException | UnsupportedOperationException wrapsNothing) {
            return Optional.empty();
        }
    }

    /** The targets by their keys, those of nested routers included. A router that keeps its targets to itself has none. */
    static Map<String, DataSource> targetsOf(DataSource source) {
        Map<String, DataSource> targets = new TreeMap<>();
        routerIn(source).map(RoutingTenants::resolved).orElse(Map.of()).forEach((key, target) -> {
            if (routerIn(target).isEmpty()) {
                targets.put(String.valueOf(key), target);
            }
            targetsOf(target).forEach((inner, leaf) -> targets.put(key + "/" + inner, leaf));
        });
        return targets;
    }

    private static Map<Object, DataSource> resolved(AbstractRoutingDataSource router) {
        try {
            Map<Object, DataSource> targets = new HashMap<>(router.getResolvedDataSources());
            DataSource fallback = router.getResolvedDefaultDataSource();
            if (fallback != null && !targets.containsValue(fallback)) {
                targets.putIfAbsent(OnlyWheel.NAME, fallback);
            }
            return targets;
        } catch (IllegalStateException notInitialised) {
            return Map.of();
        }
    }

    /** Where this thread's connections would come from, if anywhere. */
    private static Optional<DataSource> targetOf(DataSource source) {
        Optional<AbstractRoutingDataSource> router = routerIn(source);
        try {
            return router.isEmpty()
                    ? Optional.of(source)
                    : Optional.ofNullable((DataSource) ReflectionUtils.invokeMethod(DETERMINE_TARGET, router.get()))
                            .flatMap(RoutingTenants::targetOf);
        } catch (RuntimeException noKey) {
            return Optional.empty();
        }
    }

    /** It runs on a thread with no key, whose target is the default one. */
    @Override
    public Collection<Tenant> all() {
        Map<DataSource, String> found = new HashMap<>();
        sources.forEach((name, source) -> {
            String prefix = sources.size() == 1 ? "" : name + "/";
            targetsOf(source).forEach((key, target) -> found.putIfAbsent(target, prefix + key));
            targetOf(source)
                    .ifPresent(target ->
                            found.putIfAbsent(target, target.equals(source) ? name : prefix + OnlyWheel.NAME));
        });
        // A further key for a target must not rename its wheel.
        Map<DataSource, String> former = names;
        Set<String> taken = Set.copyOf(found.values());
        found.replaceAll((target, name) -> Optional.ofNullable(former.get(target))
                .filter(kept -> !taken.contains(kept))
                .orElse(name));
        names = found;
        home = Optional.ofNullable(primary)
                .flatMap(RoutingTenants::targetOf)
                .map(found::get)
                .orElse(null);
        return found.entrySet().stream()
                .map(one -> new Tenant(one.getValue(), one.getKey(), null))
                .toList();
    }

    @Override
    public @Nullable String current() {
        return currentTenant().map(Tenant::name).orElse(null);
    }

    /** The caller's target. Among several data sources, only the transaction can tell. */
    Optional<Tenant> currentTenant() {
        if (sources.size() > 1) {
            return Optional.empty();
        }
        DataSource source = sources.values().iterator().next();
        return targetOf(source)
                .map(target -> new Tenant(
                        Optional.ofNullable(names.get(target)).orElseGet(() -> keyOf(source, target)), target, null));
    }

    private static String keyOf(DataSource source, DataSource added) {
        return targetsOf(source).entrySet().stream()
                .filter(one -> one.getValue().equals(added))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(UNLISTED);
    }

    /** The data source through which the application reaches a target. */
    DataSource sourceOf(DataSource target) {
        return sources.values().stream()
                .filter(source -> targetsOf(source).containsValue(target))
                .findFirst()
                .orElse(target);
    }

    @Override
    public @Nullable String home() {
        return home;
    }
}
