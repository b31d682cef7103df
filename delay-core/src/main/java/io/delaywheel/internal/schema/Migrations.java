package io.delaywheel.internal.schema;

import io.delaywheel.internal.jdbc.Database;
import java.util.Locale;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.internal.Text;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationInfoService;
import org.flywaydb.core.api.MigrationState;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.core.api.output.MigrateResult;

/** Creates and upgrades the tables with a Flyway of our own, which shares nothing with the host's. */
public final class Migrations {

    private static final String HISTORY = "delay_schema_history";

    private Migrations() {}

    /** @throws SchemaVersionException if the tables are newer than this code */
    public static void apply(Database database) {
        database.connections().apart(() -> migrate(database));
    }

    private static MigrateResult migrate(Database database) {
        FluentConfiguration configuration = Flyway.configure(
                        FlywayIsolation.withoutCallbacks(Migrations.class.getClassLoader()))
                .dataSource(FlywayIsolation.withHarmlessProbes(
                        database.connections().dataSource()))
                .locations("classpath:io/delaywheel/migrations/"
                        + database.dialect().kind().name().toLowerCase(Locale.ROOT))
                .failOnMissingLocations(true)
                .table(HISTORY)
                .placeholderReplacement(false)
                .baselineOnMigrate(true)
                .baselineVersion("0");
        if (database.schema() != null) {
            configuration.schemas(usable(database.schema()));
        }
        Flyway flyway = configuration.load();
        MigrationInfoService info = flyway.info();
        for (MigrationInfo migration : info.applied()) {
            if (migration.getState() == MigrationState.FUTURE_SUCCESS) {
                throw new SchemaVersionException(
                        "The delay tables are at version " + migration.getVersion()
                                + ", which is newer than this Delaywheel knows. Upgrade Delaywheel to the release that migrated them.");
            }
        }
        return flyway.migrate();
    }

    /** Flyway puts the name between quotes as it is. */
    private static String usable(String schema) {
        if (schema.contains("\"") || schema.contains("`")) {
            throw new IllegalArgumentException("The setting schema is " + Text.quote(schema) + ", and Flyway cannot"
                    + " migrate a schema with a quote in its name. Apply the scripts by hand, and switch migrate off.");
        }
        return schema;
    }
}
