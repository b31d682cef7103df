package io.delaywheel.spring.internal.host;

import io.delaywheel.Tenants;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.tenancy.RoutingTenants;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;

/** Finds the application's databases that hold a wheel. */
public final class HostDatabases {
    private HostDatabases() {}

    /** Its own list of tenants comes first, then the marked data sources, then the only or primary one. */
    public static Engine.Builder engineOn(
            @Nullable Tenants tenants, Collection<DataSource> marked, ListableBeanFactory beans) {
        if (tenants != null) {
            return Engine.forTenants(tenants);
        }
        if (marked.size() > 1) {
            Map<String, DataSource> byName = new HashMap<>(beans.getBeansOfType(DataSource.class));
            byName.values().retainAll(marked);
            return Engine.forTenants(new RoutingTenants(byName, primary(beans)));
        }
        DataSource chosen = marked.stream().findAny().orElseGet(() -> primary(beans));
        if (chosen != null) {
            return Engine.builder(chosen);
        }
        String[] names = beans.getBeanNamesForType(DataSource.class);
        if (names.length == 0) {
            throw new DelaySetupException(
                    "Delaywheel keeps its messages in the application's database, but there is no DataSource.",
                    "Add a JDBC driver and set spring.datasource.url, or set delay.enabled=false.");
        }
        throw new DelaySetupException(
                "Delaywheel cannot tell which DataSource to use, of " + Arrays.toString(names) + ".",
                "Mark with @DelayDataSource each one whose transactions send messages.");
    }

    private static @Nullable DataSource primary(ListableBeanFactory beans) {
        return beans.getBeanProvider(DataSource.class).getIfUnique();
    }
}
