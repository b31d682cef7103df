package io.delaywheel.benchmarks.rig;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Routes to one of several databases by a number that the thread holds, as applications with tenants do. */
public final class TenantRouting extends AbstractRoutingDataSource {
    private static final ThreadLocal<Integer> CURRENT = new ThreadLocal<>();

    public TenantRouting(List<? extends DataSource> targets) {
        Map<Object, Object> byNumber = new HashMap<>();
        targets.forEach(target -> byNumber.put(byNumber.size(), target));
        setTargetDataSources(byNumber);
        afterPropertiesSet();
    }

    public static <T extends @Nullable Object> T as(int tenant, Supplier<T> work) {
        CURRENT.set(tenant);
        try {
            return work.get();
        } finally {
            CURRENT.remove();
        }
    }

    public static @Nullable Integer current() {
        return CURRENT.get();
    }

    @Override
    protected @Nullable Object determineCurrentLookupKey() {
        return CURRENT.get();
    }
}
