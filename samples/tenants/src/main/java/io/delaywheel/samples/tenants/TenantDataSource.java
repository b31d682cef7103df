package io.delaywheel.samples.tenants;

import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** The usual routing by a thread's tenant, with nothing of Delaywheel's. */
public class TenantDataSource extends AbstractRoutingDataSource {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    /** A web application would do this in a filter. */
    public static void as(String tenant, Runnable work) {
        TENANT.set(tenant);
        try {
            work.run();
        } finally {
            TENANT.remove();
        }
    }

    @Override
    protected @Nullable Object determineCurrentLookupKey() {
        return TENANT.get();
    }
}
