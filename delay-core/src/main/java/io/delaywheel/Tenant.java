package io.delaywheel;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.Checks;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A database, or a schema in one, that holds a whole wheel. It may be a customer's or a shard's.
 *
 * @param name the name of its wheel in calls, meters and the dashboard
 * @param dataSource leads to this database whatever thread asks, so it is not the one that routes
 * @param schema the schema of its tables, where several tenants share a database; null for the setting {@code schema}
 */
public record Tenant(
        String name, DataSource dataSource, @Nullable String schema) {
    public Tenant {
        Checks.label("name of a tenant", name);
        requireNonNull(dataSource, "dataSource");
        if (schema != null) {
            Checks.label("schema of a tenant", schema);
        }
    }

    /** A tenant with a database of its own. */
    public Tenant(String name, DataSource dataSource) {
        this(name, dataSource, null);
    }
}
