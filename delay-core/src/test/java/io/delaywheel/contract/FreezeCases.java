package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.EngineSettings;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.spi.Checkpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What needs a server that can end a silent transaction. */
abstract class FreezeCases extends Cases {
    FreezeCases(TestDatabase database) {
        super(database);
    }

    @Test
    void anOwnerFrozenJustBeforeItsCommitCannotHoldItsLocksPastTheLease() {
        CompletableFuture<Void> frozen = new CompletableFuture<>();
        CompletableFuture<Void> thawed = new CompletableFuture<>();
        Tap tap = new Tap(pool);
        tap.beforeCommit = statements -> {
            if (Tap.isClaim(statements) || frozen.isDone()) {
                frozen.complete(null);
                thawed.join();
            }
        };
        Engine first = live(tap, settings().lease(Duration.ofSeconds(2)));
        try {
            first.scheduler().schedule(message("a", Duration.ofMillis(100)).build());
            soon().until(frozen::isDone);

            live(pool, settings().lease(Duration.ofSeconds(2)));

            soon().untilAsserted(this::assertNoRowsLeft);
        } finally {
            thawed.complete(null);
        }
        first.stop();
        assertThat(outbox.texts()).containsExactly("a");
    }

    @Test
    void anAdditionThatFindsItsTableInUseGivesUpAndTheStartGoesOn() throws SQLException {
        try (HikariDataSource old = database.create()) {
            database.loadFirstFormat(old);
            try (Connection backup = old.getConnection();
                    Statement statement = backup.createStatement()) {
                backup.setAutoCommit(false);
                statement.execute("SELECT * FROM delay_instance");

                assertThat(Store.open(old, EngineSettings.DEFAULTS, clock)
                                .compatibility()
                                .has(Addition.INSTANCE_REVISION))
                        .isFalse();
                backup.rollback();
            }

            assertThat(Store.open(old, EngineSettings.DEFAULTS, clock)
                            .compatibility()
                            .has(Addition.INSTANCE_REVISION))
                    .isTrue();
        }
    }

    @Test
    void aListenerThatFreezesJustBeforeItsCommitKeepsNobodyFromItsCheckpoint() {
        Checkpoint checkpoint = stepped(pool, settings().lease(Duration.ofSeconds(2)))
                .checkpoints()
                .named("index");
        try (Checkpoint.Hold frozen = checkpoint.acquire("pages").orElseThrow()) {
            assertThatThrownBy(() -> frozen.commit(
                            Map.of("a", OptionalLong.of(1)),
                            () -> TransactionSynchronizationManager.registerSynchronization(
                                    new TransactionSynchronization() {
                                        @Override
                                        public void beforeCommit(boolean readOnly) {
                                            frozen.close();
                                            soon().until(() -> checkpoint.acquire("pages"), Optional::isPresent)
                                                    .orElseThrow()
                                                    .close();
                                        }
                                    })))
                    .isInstanceOf(RuntimeException.class)
                    .isNotInstanceOf(org.awaitility.core.ConditionTimeoutException.class);
        }

        assertThat(count("delay_checkpoint_key")).isZero();
    }

    @Test
    void aHandlerDoesNotWaitLongForARowThatAFrozenOneHasLocked() {
        Checkpoint checkpoint = stepped(pool, settings().lease(Duration.ofSeconds(4)))
                .checkpoints()
                .named("index");
        operations.pause(ORDERS);
        try (OpenTransaction frozen = new OpenTransaction(pool);
                Checkpoint.Hold next = checkpoint.acquire("pages").orElseThrow()) {
            frozen.call(() -> jdbc.update("UPDATE delay_flow SET paused = FALSE"));

            assertThatThrownBy(() ->
                            next.commit(Map.of("a", OptionalLong.of(1)), () -> jdbc.update("DELETE FROM delay_flow")))
                    .isInstanceOf(DataAccessException.class);

            next.commit(Map.of("b", OptionalLong.of(1)), () -> {});
        }
        assertThat(count("delay_checkpoint_key")).isOne();
    }
}
