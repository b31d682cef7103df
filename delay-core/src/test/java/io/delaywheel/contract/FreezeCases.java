package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.EngineSettings;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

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
}
