package io.delaywheel.store;

import io.delaywheel.SchemaVersionException;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationInfoService;
import org.flywaydb.core.api.MigrationState;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/** Creates and upgrades the tables with a Flyway of our own, which shares nothing with the host's. */
final class Migrations {

    private static final String HISTORY = "delay_schema_history";

    private Migrations() {}

    /** @throws SchemaVersionException if the tables are newer than this code */
    static void apply(Database database) {
        FluentConfiguration configuration = Flyway.configure(Migrations.class.getClassLoader())
                .dataSource(database.dataSource())
                .locations("classpath:io/delaywheel/migrations/"
                        + database.dialect().migrations())
                .failOnMissingLocations(true)
                .table(HISTORY)
                .placeholderReplacement(false)
                .baselineOnMigrate(true)
                .baselineVersion("0");
        if (database.schema() != null) {
            configuration.schemas(database.schema());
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
        flyway.migrate();
    }
}
