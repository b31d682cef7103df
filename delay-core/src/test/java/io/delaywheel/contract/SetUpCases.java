package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import db.callback.HostCallback;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.engine.Engine;
import java.time.Duration;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;

/** Migrations, schemas and versions. */
abstract class SetUpCases extends Cases {
    SetUpCases(TestDatabase database) {
        super(database);
    }

    @Test
    void migratesBesideExistingTablesOnlyWhenAllowedAndRefusesNewerTables() {
        try (HikariDataSource host = database.create()) {
            JdbcTemplate hosts = new JdbcTemplate(host);
            hosts.execute("CREATE TABLE orders (id INT)");
            Engine.Builder checking = Engine.builder(host).settings(settings().build());
            assertThatThrownBy(checking::open)
                    .isInstanceOf(SchemaVersionException.class)
                    .hasMessageContainingAll("Switch migrate on", "V1__wheel.sql");

            Engine.builder(host)
                    .open()
                    .scheduler()
                    .schedule(message("a", SECOND).name("n").build());
            assertThat(Engine.builder(host).open().scheduler().find("n")).isPresent();
            assertThatThrownBy(() -> hosts.execute("SELECT 1 FROM flyway_schema_history"))
                    .isInstanceOf(BadSqlGrammarException.class);

            hosts.update("UPDATE delay_wheel SET format = format + 1");
            assertThatThrownBy(checking::open)
                    .isInstanceOf(SchemaVersionException.class)
                    .hasMessageContaining("Upgrade Delaywheel");
        }
    }

    @Test
    void aSchemaKeepsTwoWheelsApart() {
        String schema = "Billing_" + Long.toHexString(System.nanoTime());
        Engine billing = stepped(pool, settings().migrate(true).schema(schema));
        try {
            billing.scheduler()
                    .schedule(message("billing", Duration.ofHours(5)).name("n").build());
            send(message("shop", Duration.ofHours(5)).name("n"));

            advance(Duration.ofHours(5));
            assertThat(outbox.texts()).containsExactly("shop");
            billing.step();
            assertThat(outbox.texts()).containsExactly("shop", "billing");
        } finally {
            billing.close();
            jdbc.execute("DROP SCHEMA " + schema
                    + (database == TestDatabase.H2 || database == TestDatabase.POSTGRESQL ? " CASCADE" : ""));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"order-service", "Größe 1's $1?", "\"MixedCase\"", "1delay_a.b"})
    void anySchemaThatTheDatabaseAllowsHoldsAWheel(String setting) {
        String stored = setting.replace("\"", "");
        boolean mySql = database == TestDatabase.MYSQL || database == TestDatabase.MARIADB;
        try {
            stepped(pool, settings().migrate(true).schema(setting)).close();
            use(stepped(pool, settings().migrate(true).schema(setting + " ")));
            send(message("m", Duration.ofDays(9)));
            advance(Duration.ofDays(9));

            assertThat(outbox.published).hasSize(1);
            assertThat(count("delay_message")).isZero();
            assertThat(engine.inspection().status().ownShards()).isEqualTo(64);
        } finally {
            engine.close();
            jdbc.execute(mySql ? "DROP SCHEMA `" + stored + "`" : "DROP SCHEMA \"" + stored + "\" CASCADE");
        }
    }

    @Test
    void theApplicationsFlywayCallbackDoesNotRunForTheWheel() {
        int before = HostCallback.CALLS.get();
        try (HikariDataSource host = database.create()) {
            Engine.builder(host).open().close();
            assertThat(HostCallback.CALLS).hasValue(before);

            Flyway.configure().dataSource(host).load().info();
            assertThat(HostCallback.CALLS).hasValueGreaterThan(before);
        }
    }
}
