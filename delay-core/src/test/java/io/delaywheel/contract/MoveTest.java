package io.delaywheel.contract;

import static io.delaywheel.contract.TestDatabase.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.IfMissed;
import io.delaywheel.Operations;
import io.delaywheel.Receipt;
import io.delaywheel.Repeat;
import io.delaywheel.StoredMessage;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Moving house, from one wheel to another. */
@Tag("ci")
class MoveTest extends WithTenants {
    private static final int MANY = 2_500;
    private static final Destination REFUSED = Destination.of("refused");

    private Engine on(DataSource database) {
        return stepped(Engine.builder(database));
    }

    private static long move(Engine from, Engine to) {
        return from.homeWheel().moveTo(to.homeWheel(), moved -> {});
    }

    private static List<DelayId> fill(Engine engine) {
        return engine
                .scheduler()
                .scheduleAll(IntStream.range(0, MANY)
                        .mapToObj(i -> Cases.message("m" + i, Cases.LEVELS.get(i % 4))
                                .name("n" + i)
                                .tag("t" + i % 7)
                                .key("k" + i % 10)
                                .build())
                        .toList())
                .stream()
                .map(Receipt::id)
                .toList();
    }

    private void assertEachArrivesOnce(Engine engine, List<DelayId> ids) {
        advance(engine, Duration.ofDays(400));
        assertThat(outbox.published)
                .extracting(Delivery::id)
                .hasSize(ids.size())
                .containsAll(ids);
    }

    @ParameterizedTest
    @CsvSource({"H2,POSTGRESQL", "MYSQL,POSTGRESQL", "POSTGRESQL,MARIADB"})
    void everythingArrivesAsItWas(TestDatabase oldKind, TestDatabase newKind) {
        HikariDataSource oldDatabase = database(oldKind);
        Engine old = on(oldDatabase);
        Engine next = on(database(newKind));
        outbox.answer = message -> PublishResult.rejected("planted");
        DelayId parked = old.scheduler()
                .schedule(Cases.message(REFUSED, "parked", Duration.ZERO).build())
                .id();
        old.scheduler()
                .schedule(DelayedMessage.series(
                                Cases.OTHER,
                                Repeat.every(
                                                Duration.ofMinutes(1),
                                                clock.instant().plusSeconds(20))
                                        .times(3)
                                        .ifMissed(IfMissed.ALL),
                                Cases.payload("series"))
                        .name("s")
                        .build());
        old.step();
        outbox.answer = message -> PublishResult.ACKNOWLEDGED;
        outbox.published.clear();
        List<DelayId> ids = fill(old);
        old.operations().pause(REFUSED);
        List<StoredMessage> before = Stream.of(ids.get(0), ids.get(MANY - 1), parked)
                .map(id -> old.scheduler().find(id).orElseThrow())
                .toList();
        old.stop();

        move(old, next);

        assertThat(TestDatabase.WORK_TABLES)
                .allMatch(table ->
                        new JdbcTemplate(oldDatabase).queryForObject("SELECT COUNT(*) FROM " + table, Integer.class)
                                == 0);
        assertThat(before)
                .allSatisfy(message ->
                        assertThat(next.scheduler().find(message.id())).contains(message));
        assertThat(next.scheduler().find("n7").orElseThrow().id()).isEqualTo(ids.get(7));
        assertThat(next.operations().flow(REFUSED).paused()).isTrue();
        next.step();
        assertThat(outbox.published).isEmpty();
        advance(next, Duration.ofDays(400));
        assertThat(outbox.texts())
                .hasSize(MANY + 3)
                .filteredOn("series"::equals)
                .hasSize(3);
        assertThat(outbox.published)
                .extracting(Delivery::id)
                .doesNotHaveDuplicates()
                .containsAll(ids);
    }

    @Test
    void pausesAndRatesMoveOnceEvenWithNoMessageAndJoinThoseOfTheNewWheel() {
        Engine old = on(database(H2));
        Engine next = on(database(H2));
        old.operations().pause(Cases.ORDERS);
        old.operations().limitRate(Cases.ORDERS, 5);
        old.operations().limitRate(Cases.OTHER, 7);
        next.operations().limitRate(Cases.ORDERS, 9);

        move(old, next);

        assertThat(next.operations().flow(Cases.ORDERS)).isEqualTo(new Operations.Flow(true, 9.0));
        assertThat(next.operations().flow(Cases.OTHER)).isEqualTo(new Operations.Flow(false, 7.0));
        next.operations().resume(Cases.ORDERS);
        move(old, next);
        assertThat(next.operations().flow(Cases.ORDERS).paused()).isFalse();
    }

    /** Each run dies one commit later than the one before, on either side of it. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMoveThatDiesAtAnyCommitLosesAndDoublesNothing(boolean afterIt) {
        Tap from = new Tap(database(H2));
        Tap to = new Tap(database(H2));
        Engine old = on(from);
        Engine next = on(to);
        List<DelayId> ids = fill(old);
        AtomicInteger left = new AtomicInteger();
        Tap.Hook death = statements -> {
            if (left.decrementAndGet() < 0) {
                throw new SQLException("killed", "08006");
            }
        };
        for (Tap tap : List.of(from, to)) {
            tap.beforeCommit = afterIt ? statements -> {} : death;
            tap.afterCommit = afterIt ? death : statements -> {};
        }

        int runs = 0;
        do {
            left.set(runs++);
        } while (catchThrowable(() -> move(old, next)) != null && runs < 100);

        left.set(Integer.MAX_VALUE);
        assertThat(runs).isBetween(8, 99);
        assertThat(stored(from)).isZero();
        assertEachArrivesOnce(next, ids);
    }

    @Test
    void messagesThatACrashBringsBackToTheOldWheelAreNotDoubled(@TempDir Path folder) {
        HikariDataSource oldDatabase = database(H2);
        Engine old = on(oldDatabase);
        Engine next = on(database(H2));
        List<DelayId> ids = fill(old);
        HikariDataSource recovered = copyOf(oldDatabase, folder);
        assertThatThrownBy(() -> old.homeWheel().moveTo(next.homeWheel(), moved -> {
                    if (moved > 1_000) {
                        throw new ArithmeticException();
                    }
                }))
                .isInstanceOf(ArithmeticException.class);

        move(on(recovered), next);

        assertThat(stored(recovered)).isZero();
        assertEachArrivesOnce(next, ids);
    }

    @Test
    void neitherWheelDeliversUntilABrokenMoveIsFinished() {
        Engine old = on(database(H2));
        Engine next = on(database(H2));
        List<DelayId> ids = fill(old);
        assertThatThrownBy(() -> old.homeWheel().moveTo(next.homeWheel(), moved -> {
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);

        List<String> warnings = Logged.by(LeaseKeeper.class, () -> {
            for (int i = 0; i < 3; i++) {
                advance(old, HOUR);
                next.step();
            }
        });

        assertThat(outbox.published).isEmpty();
        assertThat(warnings).anyMatch(warning -> warning.contains("Run the move again"));
        old.stop();
        next.stop();
        move(old, next);
        assertEachArrivesOnce(next, ids);
    }

    @Test
    void anUnsettledClaimThatWouldLoseItsStampStopsAMerge() {
        HikariDataSource oldDatabase = database(H2);
        HikariDataSource newDatabase = database(H2);
        Engine old = on(oldDatabase);
        Engine next = on(newDatabase);
        UUID id = UUID.fromString(send(old, "in mid-publish").id().toString());
        byte[] stamp = ByteBuffer.allocate(32)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .array();
        String stream =
                "INSERT INTO delay_stream (destination, shard, producer, next_sequence, stamps) VALUES (1, 1, ?, 1, ?)";
        new JdbcTemplate(oldDatabase).update(stream, "old", stamp);
        new JdbcTemplate(newDatabase).update(stream, "new", new byte[0]);

        assertThatThrownBy(() -> move(old, next)).hasMessageContaining("mid-publish");

        new JdbcTemplate(newDatabase).update("DELETE FROM delay_stream");
        assertThat(move(old, next)).isOne();
        assertThat(new JdbcTemplate(newDatabase).queryForList("SELECT producer FROM delay_stream", String.class))
                .containsExactly("old");
    }

    @Test
    void aClashOfNamesOrAnInstanceThatDeliversStopsTheMoveBeforeItBegins() {
        HikariDataSource oldDatabase = database(H2);
        Engine old = stepped(Engine.builder(oldDatabase), settings().lease(Duration.ofSeconds(2)));
        Engine next = stepped(Engine.builder(database(H2)), settings().lease(Duration.ofSeconds(2)));
        fill(old);
        next.scheduler().schedule(Cases.message("own", HOUR).name("n2000").build());

        assertThatThrownBy(() -> move(old, next))
                .hasMessageContaining("n2000")
                .hasMessageContaining("Cancel or discard");
        next.scheduler().cancel("n2000");
        old.step();
        assertThatThrownBy(() -> move(old, next)).hasMessageContaining("Stop all instances");

        assertThat(stored(oldDatabase)).isEqualTo(MANY);
        assertThatThrownBy(() -> move(old, old)).isInstanceOf(IllegalArgumentException.class);
    }
}
