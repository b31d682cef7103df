package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Checkpoints;
import io.delaywheel.EngineSettings;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.Checkpoint;
import io.delaywheel.spi.Checkpoint.Hold;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The database's side of a listener's checkpoint. A scheduled message stands for the handler's own write. */
abstract class CheckpointCases extends Cases {

    private static final String TOPIC = "persistent://public/default/pages";

    private final List<Hold> holds = new ArrayList<>();

    CheckpointCases(TestDatabase database) {
        super(database);
    }

    @AfterEach
    void release() {
        holds.forEach(Hold::close);
    }

    private Optional<Hold> acquire(Engine by) {
        Optional<Hold> hold = by.checkpoints().named("index").acquire(TOPIC);
        hold.ifPresent(holds::add);
        return hold;
    }

    private static Map<String, Long> keys(Hold hold) {
        Map<String, Long> keys = new HashMap<>();
        hold.forEachKey(keys::put);
        return keys;
    }

    private void commit(Hold hold, String key, long mark) {
        hold.commit(Map.of(key, OptionalLong.of(mark)), () -> send(message(key, SECOND)));
    }

    @Test
    void marksCommitWithTheHandlersWorkOrNotAtAll() {
        Hold hold = acquire(engine).orElseThrow();
        String odd = "\0ü".repeat(2_000);
        commit(hold, "a", 1);
        commit(hold, "a", 2);
        commit(hold, odd, 3);
        commit(hold, "gone", 4);
        hold.commit(Map.of("gone", OptionalLong.empty()), () -> {});

        assertThatThrownBy(() -> hold.commit(Map.of("a", OptionalLong.of(5)), () -> {
                    send(message("undone", SECOND));
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);

        assertThat(keys(hold)).isEqualTo(Map.of("a", 2L, odd, 3L));
        assertThat(count("delay_message")).isEqualTo(4);
    }

    @Test
    void aFailureAfterTheCommitIsNoReasonToRepeatAndOneBeforeItIs() {
        Hold hold = acquire(engine).orElseThrow();

        hold.commit(
                Map.of("a", OptionalLong.of(1)),
                () -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        throw new ArithmeticException();
                    }
                }));
        assertThatThrownBy(() -> hold.commit(
                        Map.of("a", OptionalLong.of(2)),
                        () -> TransactionSynchronizationManager.registerSynchronization(
                                new TransactionSynchronization() {
                                    @Override
                                    public void beforeCommit(boolean readOnly) {
                                        throw new ArithmeticException();
                                    }
                                })))
                .isInstanceOf(ArithmeticException.class);

        assertThat(keys(hold)).isEqualTo(Map.of("a", 1L));
        assertThat(hold.isLost()).isFalse();
    }

    @Test
    void oneInstanceRunsItAndASilentOneIsFencedOffWithinALease() {
        Tap link = new Tap(pool);
        Engine first = stepped(link, settings());
        Hold silent = acquire(first).orElseThrow();
        assertThat(acquire(engine)).isEmpty();
        link.beforeStatement = sql -> {
            if (Thread.currentThread().getName().equals("delay-checkpoint")) {
                throw new IllegalStateException("cut");
            }
        };
        clock.advance(EngineSettings.DEFAULTS
                .lease()
                .minus(engine.checkpoints().named("index").retryInterval()));

        assertThatIllegalStateException()
                .isThrownBy(() -> silent.commit(Map.of("late", OptionalLong.of(1)), () -> {
                    first.scheduler().schedule(message("late", SECOND).build());
                    CompletableFuture.runAsync(() -> commit(
                                    soon().until(() -> acquire(engine), Optional::isPresent)
                                            .orElseThrow(),
                                    "a",
                                    1))
                            .join();
                }))
                .withMessageContaining("taken over");

        assertThat(silent.isLost()).isTrue();
        assertThat(keys(holds.get(1))).containsOnlyKeys("a");
        assertThat(count("delay_message")).isOne();
    }

    @Test
    void aResetKeepsTheKeysWithoutTheirMarksAndFreesTheTopic() {
        Checkpoints checkpoints = engine.checkpoints();
        Hold hold = acquire(engine).orElseThrow();
        commit(hold, "a", 1);
        assertThatIllegalStateException()
                .isThrownBy(() -> checkpoints.named("index").acquire("other"))
                .withMessageContaining("belongs to");
        assertThat(checkpoints.list())
                .singleElement()
                .matches(one -> one.topic().equals(TOPIC) && one.owner() != null);

        assertThat(checkpoints.reset("index")).isTrue();

        soon().until(hold::isLost);
        try (Hold next = checkpoints.named("index").acquire("other").orElseThrow()) {
            assertThat(keys(next)).isEqualTo(Map.of("a", Checkpoint.NO_MARK));
        }
        assertThat(checkpoints.reset("unknown")).isFalse();
    }

    @Test
    void manyKeysAreReadInPagesAndDeletedOnceNobodyRunsIt() {
        Hold hold = acquire(engine).orElseThrow();
        hold.commit(
                IntStream.range(0, 2_500).boxed().collect(Collectors.toMap(i -> "k" + i, i -> OptionalLong.of(i + 1))),
                () -> {});
        assertThat(keys(hold)).hasSize(2_500).containsEntry("k7", 8L);
        assertThatIllegalStateException().isThrownBy(() -> engine.checkpoints().delete("index"));
        hold.close();

        assertThat(engine.checkpoints().delete("index")).isTrue();

        assertThat(count("delay_checkpoint_key") + count("delay_checkpoint_lease") + count("delay_checkpoint"))
                .isZero();
    }

    @Test
    void theHandlerRunsInTheManagerThatReachesTheWheel() {
        try (HikariDataSource elsewhere = TestDatabase.H2.create()) {
            JdbcTransactionManager own = new JdbcTransactionManager(pool);
            List<Boolean> committed = new ArrayList<>();
            Checkpoint checkpoint = engine.checkpoints(() -> List.of(new JdbcTransactionManager(elsewhere), own))
                    .named("index");
            own.addListener(new TransactionExecutionListener() {
                @Override
                public void afterCommit(TransactionExecution transaction, Throwable failure) {
                    committed.add(failure == null);
                }
            });

            try (Hold hold = checkpoint.acquire(TOPIC).orElseThrow()) {
                commit(hold, "a", 1);
            }

            assertThat(committed).containsExactly(true);
        }
    }
}
