package io.delaywheel.contract;

import static io.delaywheel.contract.TestDatabase.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayedMessage;
import io.delaywheel.MessageQuery;
import io.delaywheel.NoWheelException;
import io.delaywheel.Repeat;
import io.delaywheel.Scheduler;
import io.delaywheel.Tenant;
import io.delaywheel.engine.Engine;
import io.delaywheel.engine.Wheel;
import io.delaywheel.spi.Checkpoint;
import io.delaywheel.spi.DeliveryListener;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Which wheel a call goes to. */
class TenantRoutingTest extends WithTenants {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachTargetOfARoutingDataSourceHasAWheelThatJoinsItsTransactions(boolean lazy) {
        HikariDataSource a = database(H2);
        HikariDataSource b = database(H2);
        DataSource router = routing(Map.of("a", a, "b", b), null);
        DataSource source = lazy ? new LazyConnectionDataSourceProxy(router) : router;
        Engine engine = stepped(Engine.builder(source));

        as("a", () -> send(engine, "a alone"));
        as("b", () -> inTransaction(source, () -> send(engine, "b committed")));
        assertThatThrownBy(() -> as(
                        "b",
                        () -> inTransaction(source, () -> {
                            send(engine, "b rolled back");
                            throw new ArithmeticException();
                        })))
                .isInstanceOf(ArithmeticException.class);

        assertThat(List.of(stored(a), stored(b))).containsExactly(1, 1);
        advance(engine, HOUR);
        assertThat(outbox.texts()).containsExactlyInAnyOrder("a alone", "b committed");
    }

    @Test
    void aKeyThatChangesInATransactionLeavesTheMessageWithTheTransactionsData() {
        HikariDataSource a = database(H2);
        HikariDataSource b = database(H2);
        DataSource router = routing(Map.of("a", a, "b", b), null);
        Engine engine = stepped(Engine.builder(router));

        as("a", () -> inTransaction(router, () -> as("b", () -> send(engine, "x"))));

        assertThat(List.of(stored(a), stored(b))).containsExactly(1, 0);
    }

    @Test
    void aKeyThatChangesToADatabaseThatIsDownDoesNotFailTheTransactionsSend() {
        HikariDataSource a = database(H2);
        HikariDataSource down = database(H2);
        down.close();
        DataSource router = routing(Map.of("a", a, "down", down), null);
        Engine engine = stepped(Engine.builder(router));
        as("a", () -> send(engine, "opens it"));

        as("a", () -> inTransaction(router, () -> as("down", () -> send(engine, "x"))));

        assertThat(stored(a)).isEqualTo(2);
    }

    @Test
    void noKeyGoesToTheDefaultTargetAndIsRefusedWhereThereIsNone() {
        HikariDataSource a = database(H2);
        HikariDataSource b = database(H2);
        Engine withDefault = stepped(Engine.builder(routing(Map.of("a", a, "b", b), b)));
        Engine without = stepped(Engine.builder(routing(Map.of("a", a, "b", b), null)));

        send(withDefault, "x");

        assertThat(stored(b)).isOne();
        assertThat(withDefault.homeWheel().name()).isEqualTo("b");
        assertThatThrownBy(() -> send(without, "y"))
                .isInstanceOf(NoWheelException.class)
                .hasMessageContaining("Set the tenant");
        assertThatThrownBy(without::homeWheel).hasMessageContaining("delay.home-wheel");
    }

    @Test
    void aTargetThatIsAddedToTheRouterIsServedAtOnce() {
        HikariDataSource a = database(H2);
        AbstractRoutingDataSource router = routing(Map.of("a", a), null);
        Engine engine = stepped(Engine.builder(router));
        engine.step();

        router.setTargetDataSources(Map.of("a", a, "new", database(H2)));
        router.afterPropertiesSet();
        as("new", () -> inTransaction(router, () -> send(engine, "first")));

        advance(engine, HOUR);
        assertThat(outbox.texts()).containsExactly("first");
    }

    @Test
    void aKeyThatIsGivenAnotherTargetLeadsThereAtOnce() {
        HikariDataSource former = database(H2);
        HikariDataSource next = database(H2);
        AbstractRoutingDataSource router = routing(Map.of("a", former), null);
        Engine engine = stepped(Engine.builder(router));
        engine.step();

        router.setTargetDataSources(Map.of("a", next));
        router.afterPropertiesSet();
        as("a", () -> send(engine, "x"));

        assertThat(stored(former)).isZero();
        assertThat(stored(next)).isOne();
    }

    /** Hibernate's multi-tenancy has Spring hold a tenant's connection under the manager's one data source. */
    @Test
    void aNewTenantsConnectionIsRecognisedUnderAnothersDataSource() {
        HikariDataSource a = database(H2);
        HikariDataSource b = database(H2);
        DataSource managed = new DelegatingDataSource(a) {
            @Override
            public Connection getConnection() throws SQLException {
                return ("b".equals(tenants.current()) ? b : a).getConnection();
            }
        };
        listed.add(new Tenant("a", managed));
        Engine engine = stepped(Engine.forTenants(tenants));
        engine.step();
        listed.add(new Tenant("b", b));

        as("b", () -> inTransaction(managed, () -> send(engine, "committed")));
        assertThatThrownBy(() -> as(
                        "b",
                        () -> inTransaction(managed, () -> {
                            send(engine, "rolled back");
                            throw new ArithmeticException();
                        })))
                .isInstanceOf(ArithmeticException.class);

        assertThat(List.of(stored(a), stored(b))).containsExactly(0, 1);
    }

    @Test
    void aFurtherKeyForATargetLeavesItsWheelAsItIs() {
        HikariDataSource shard = database(H2);
        AbstractRoutingDataSource router = routing(Map.of("m", shard), null);
        Engine engine = stepped(Engine.builder(router));
        engine.step();

        router.setTargetDataSources(Map.of("a", shard, "m", shard));
        router.afterPropertiesSet();
        engine.step();
        as("a", () -> send(engine, "x"));

        assertThat(engine.wheels()).extracting(Wheel::name).containsExactly("m");
        assertThat(stored(shard)).isOne();
    }

    @Test
    void aCheckpointsHandlerSharesItsTransactionThroughTheRouterOrIsRefused() {
        HikariDataSource a = database(H2);
        DataSource router = routing(Map.of("a", a, "b", database(H2)), a);
        JdbcTemplate jdbc = new JdbcTemplate(router);
        jdbc.execute("CREATE TABLE page (id INT)");

        try (Checkpoint.Hold hold = stepped(Engine.builder(router))
                .checkpoints()
                .named("pages")
                .acquire("topic")
                .orElseThrow()) {
            assertThatThrownBy(() -> hold.commit(Map.of("k", OptionalLong.of(1)), () -> {
                        jdbc.update("INSERT INTO page VALUES (1)");
                        throw new ArithmeticException();
                    }))
                    .isInstanceOf(ArithmeticException.class);
        }

        assertThat(jdbc.queryForList("SELECT id FROM page")).isEmpty();
        assertThatThrownBy(() -> stepped(Engine.builder(router).homeWheel("b"))
                        .checkpoints()
                        .named("pages")
                        .acquire("topic"))
                .hasMessageContaining("default target");
    }

    @Test
    void amongSeveralDataSourcesTheOpenTransactionDecides() {
        HikariDataSource a = tenant("a", H2);
        HikariDataSource b = tenant("b", H2);
        Engine engine = stepped(Engine.forTenants(tenants));

        inTransaction(b, () -> send(engine, "b"));
        inTransaction(a, () -> inTransaction(b, () -> engine.wheel("b").call(() -> send(engine, "named"))));

        assertThatThrownBy(() -> send(engine, "none"))
                .isInstanceOf(NoWheelException.class)
                .hasMessageContaining("fits no wheel");
        assertThatThrownBy(() -> inTransaction(a, () -> inTransaction(b, () -> send(engine, "both"))))
                .hasMessageContaining("fits several wheels");
        assertThatThrownBy(() -> as("a", () -> inTransaction(b, () -> send(engine, "crossed"))))
                .hasMessageContaining("Use the tenant's transaction manager");
        assertThatThrownBy(() -> as("c", () -> send(engine, "unknown"))).hasMessageContaining("nobody would deliver");
        engine.step();
        assertThat(List.of(stored(a), stored(b))).containsExactly(0, 2);
    }

    @Test
    void namesTagsPausesSeriesAndHistoryHoldWithinAWheel() {
        tenant("a", H2);
        tenant("b", H2);
        Engine engine = stepped(Engine.forTenants(tenants), settings().historyRetention(Duration.ofDays(7)));
        Scheduler scheduler = engine.scheduler();
        for (String tenant : List.of("a", "b")) {
            as(
                    tenant,
                    () -> scheduler.scheduleAll(List.of(
                            Cases.message("named " + tenant, HOUR).name("n").build(),
                            Cases.message("tagged " + tenant, HOUR).tag("t").build(),
                            DelayedMessage.series(
                                            Cases.OTHER,
                                            Repeat.every(HOUR, clock.instant().plus(HOUR)),
                                            Cases.payload("series " + tenant))
                                    .name("s")
                                    .build())));
        }

        as("a", () -> scheduler.cancelTag("t"));
        engine.wheel("b").operations().pause(Cases.ORDERS);
        advance(engine, HOUR);

        assertThat(outbox.texts()).containsExactlyInAnyOrder("named a", "series a", "series b");
        assertThat(as("a", () -> scheduler.history(MessageQuery.ALL.withName("n"), null, 10)))
                .hasSize(1);
        assertThat(as("b", () -> scheduler.history(MessageQuery.ALL.withName("n"), null, 10)))
                .isEmpty();
        assertThat(as("b", () -> scheduler.cancel("n"))).isEqualTo(CancelOutcome.CANCELLED);
    }

    @Test
    void twoPoolsOnOneDatabaseAreOneWheelAndACopyIsAnother(@TempDir Path folder) {
        HikariDataSource a = tenant("a", H2);
        Engine engine = stepped(Engine.forTenants(tenants));
        engine.step();
        HikariDataSource copy = copyOf(a, folder);
        listed.add(new Tenant("copy", copy));
        listed.add(new Tenant("second pool", closing(Cases.poolBeside(a, 4))));

        as("copy", () -> send(engine, "copy"));
        as("second pool", () -> send(engine, "second pool"));

        assertThat(List.of(stored(a), stored(copy))).containsExactly(1, 1);
        assertThat(engine.wheels()).extracting(Wheel::name).containsExactly("a", "copy");
    }

    @Test
    void aRemovedTenantIsRefusedAndKeepsItsMessagesForItsReturn() {
        HikariDataSource a = tenant("a", H2);
        Engine engine = stepped(Engine.forTenants(tenants));
        Scheduler kept = engine.wheel("a").scheduler();
        as("a", () -> send(engine, "waits"));

        listed.clear();
        advance(engine, HOUR);

        assertThatThrownBy(() -> as("a", () -> send(engine, "refused"))).isInstanceOf(NoWheelException.class);
        assertThatThrownBy(() -> inTransaction(
                        a, () -> kept.schedule(Cases.message("refused", HOUR).build())))
                .isInstanceOf(NoWheelException.class);
        assertThatThrownBy(() -> kept.schedule(Cases.message("refused", HOUR).build()))
                .isInstanceOf(NoWheelException.class);
        assertThat(outbox.texts()).isEmpty();
        listed.add(new Tenant("a", a));
        engine.step();
        assertThat(outbox.texts()).containsExactly("waits");
    }

    @Test
    void aRouterAsATenantsDataSourceAndAHomeThatIsNoTenantAreNamed() {
        HikariDataSource a = database(H2);
        listed.add(new Tenant("b", routing(Map.of("a", a, "b", database(H2)), a)));
        Engine engine = stepped(Engine.forTenants(tenants).homeWheel("bb"));

        assertThatThrownBy(() -> as("b", () -> send(engine, "x")))
                .hasMessageContaining("Give the tenant its own target");
        assertThat(engine.sharedFaults()).singleElement().asString().contains("'bb' is no tenant");
    }

    @Test
    void aListThatFailsLeavesTheLastOneStanding() {
        HikariDataSource a = tenant("a", H2);
        Engine engine = stepped(Engine.forTenants(tenants));
        as("a", () -> send(engine, "x"));

        listed.add(new Tenant("a", a));
        advance(engine, HOUR);

        assertThat(outbox.texts()).containsExactly("x");
        assertThat(engine.faults()).singleElement().asString().contains("Two are named");
    }

    @Test
    void aListenerLearnsTheWheelOfAnEvent() {
        tenant("a", H2);
        tenant("b", H2);
        Map<String, Heard> heard = Map.of("a", new Heard(), "b", new Heard());
        Engine engine = stepped(Engine.forTenants(tenants).listener(new DeliveryListener() {
            @Override
            public DeliveryListener forWheel(String name) {
                return heard.get(name);
            }
        }));

        as("b", () -> send(engine, "x"));
        advance(engine, HOUR);

        assertThat(heard.get("b").lateness).hasSize(1);
        assertThat(heard.get("a").lateness).isEmpty();
    }

    @Tag("ci")
    @Test
    void databasesOfEveryKindAreMixed() {
        Map<String, DataSource> targets = new HashMap<>();
        Stream.of(TestDatabase.values()).forEach(kind -> targets.put(kind.name(), database(kind)));
        DataSource router = routing(targets, null);
        Engine engine = stepped(Engine.builder(router));

        targets.keySet().forEach(name -> as(name, () -> inTransaction(router, () -> send(engine, name))));

        assertThat(targets.values()).allMatch(target -> stored(target) == 1);
        advance(engine, HOUR);
        assertThat(outbox.texts()).containsExactlyInAnyOrderElementsOf(targets.keySet());
    }

    @Tag("ci")
    @ParameterizedTest
    @EnumSource(names = {"H2", "POSTGRESQL"})
    void aTenantMayBeASchema(TestDatabase kind) {
        HikariDataSource shared = database(kind);
        List.of("one", "two").forEach(name -> listed.add(new Tenant(name, shared, "tenant_" + name)));
        Engine engine = stepped(Engine.forTenants(tenants));

        for (String name : List.of("one", "two")) {
            as(
                    name,
                    () -> inTransaction(
                            shared,
                            () -> engine.scheduler()
                                    .schedule(Cases.message(name, HOUR)
                                            .name("same")
                                            .build())));
        }
        assertThatThrownBy(() -> as(
                        "one",
                        () -> inTransaction(shared, () -> {
                            engine.scheduler().cancel("same");
                            throw new ArithmeticException();
                        })))
                .isInstanceOf(ArithmeticException.class);

        assertThatThrownBy(() -> inTransaction(shared, () -> send(engine, "whose?")))
                .hasMessageContaining("which schema");
        advance(engine, HOUR);
        assertThat(outbox.texts()).containsExactlyInAnyOrder("one", "two");
    }

    @Tag("ci")
    @Test
    void aReadOnlyTargetIsNoWheelOfItsOwn() {
        HikariDataSource primary = database(TestDatabase.POSTGRESQL);
        HikariDataSource replica = closing(Cases.poolBeside(primary, 4));
        replica.setConnectionInitSql("SET default_transaction_read_only = on");
        Engine engine = stepped(Engine.builder(routing(Map.of("read", replica, "write", primary), primary)));

        as("read", () -> send(engine, "outside a transaction"));
        advance(engine, HOUR);

        assertThat(outbox.texts()).containsExactly("outside a transaction");
        assertThat(engine.wheels()).extracting(Wheel::name).containsExactly("write");
        assertThat(engine.faults()).isEmpty();
    }

    @Tag("ci")
    @Test
    void amongCopiesOfATemplateAReadOnlyDatabaseBelongsOnlyToTheOneThatItFollows(@TempDir Path folder) {
        HikariDataSource a = tenant("a", H2);
        Engine engine = stepped(Engine.forTenants(tenants));
        engine.step();
        HikariDataSource b = copyOf(a, folder);
        listed.add(new Tenant("failing over", readOnly(copyOf(a, folder))));

        assertThatThrownBy(() -> as("failing over", () -> send(engine, "not a's")))
                .hasMessageContaining("takes no writes");

        listed.set(1, new Tenant("b", b));
        listed.add(new Tenant("b's replica", readOnly(b)));
        as("b's replica", () -> send(engine, "b's"));
        assertThat(List.of(stored(a), stored(b))).containsExactly(0, 1);
    }

    private static DataSource readOnly(DataSource database) {
        Tap tap = new Tap(database);
        tap.beforeStatement = statement -> {
            if (statement.startsWith("UPDATE")) {
                throw new SQLException("read-only", "25006");
            }
        };
        return tap;
    }
}
