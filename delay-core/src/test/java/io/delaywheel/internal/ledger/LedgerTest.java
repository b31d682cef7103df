package io.delaywheel.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.EngineSettings;
import io.delaywheel.Payload;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.contract.StepClock;
import io.delaywheel.contract.TestDatabase;
import io.delaywheel.internal.admin.JdbcOperations;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.scheduling.JdbcScheduler;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** The ledger alone, on H2, with no loop and no publisher. The contract tests run it on every database. */
class LedgerTest {

    private static final Destination ORDERS = Destination.of("orders");
    private static final long ID = Hashes.of(ORDERS.topic());
    private static final int SHARD = Hashes.shard(Hashes.of("k"), 64);

    private final StepClock clock = new StepClock();
    private final DataSource database = TestDatabase.H2.emptyWheel();
    private final JdbcTemplate jdbc = new JdbcTemplate(database);
    private final Store store =
            Store.open(database, EngineSettings.builder().migrate(false).build(), clock);
    private final Scheduler scheduler = new JdbcScheduler(store, new DeliveryListener() {}, pointer -> {}, false);
    private final LeaseKeeper leases = new LeaseKeeper(store, () -> {});
    private final Ledger ledger = new Ledger(store);
    private Lease lease;

    @BeforeEach
    void takeTheShards() {
        leases.tick();
        lease = leases.of(SHARD);
    }

    @Test
    void aClaimTakesWhatIsDueInOrderAndEndsItsCancellation() {
        DelayId later = send(message(-1));
        DelayId earlier = send(message(-2));
        DelayId notDue = send(message(1));
        assertThat(ledger.survey(Long.MIN_VALUE).heads())
                .containsExactly(new Heads.Fine(new Lane(ID, SHARD), clock.millis() - 2));

        Claim claim = claim();

        assertThat(ids(claim.messages())).containsExactly(earlier, later);
        assertThat(claim.shards().get(0).nextHeadMs()).isEqualTo(clock.millis() + 1);
        assertThat(scheduler.cancel(earlier)).isEqualTo(CancelOutcome.TOO_LATE);
        assertThat(scheduler.cancel(notDue)).isEqualTo(CancelOutcome.CANCELLED);
    }

    @Test
    void aSettlementDeletesParksOrLeavesEachMessageAndMayBeRepeated() {
        List<DelayId> ids =
                Stream.of(-4, -3, -2, -1).map(ms -> send(message(ms))).toList();
        List<Answer> answers = Answer.of(
                claim().messages(),
                List.of(
                        PublishResult.ACKNOWLEDGED,
                        PublishResult.rejected("too large"),
                        PublishResult.unknown("time-out"),
                        PublishResult.ACKNOWLEDGED),
                0);

        for (int time = 0; time < 2; time++) {
            assertThat(ledger.settle(answers)).isEqualTo(new Settled(answers.subList(0, 2), List.of()));
        }

        assertThat(scheduler.find(ids.get(0))).isEmpty();
        assertThat(scheduler.find(ids.get(1)).orElseThrow().state()).isEqualTo(StoredMessage.State.PARKED);
        List<Claimed> again = claim().messages();
        assertThat(ids(again)).as("the retry, and the rest of its key").isEqualTo(ids.subList(2, 4));
        assertThat(again).allMatch(message -> message.delivery().repeat());
    }

    @Test
    void aLockedRowHoldsItsKeyInAClaimAndItsAnswerInASettlement() throws SQLException {
        send(message(-2).name("first"));
        send(message(-1));
        try (Connection other = lock("first")) {
            Claim claim = claim();
            assertThat(claim.messages()).isEmpty();
            assertThat(claim.shards().get(0).lockedKeys()).containsExactly(Hashes.of("k"));
            other.rollback();
        }
        List<Answer> answers = acknowledged(claim());
        try (Connection other = lock("first")) {
            assertThat(ledger.settle(answers).locked()).hasSize(2).isEqualTo(answers);
            other.rollback();
        }

        assertThat(ledger.settle(answers).done()).isEqualTo(answers);
        assertThat(count("delay_message") + count("delay_wheel_seconds")).isZero();
    }

    @Test
    void aFormerOwnerNeitherClaimsNorSettles() {
        send(message(-1));
        List<Answer> answers = acknowledged(claim());
        jdbc.update("UPDATE delay_lease SET epoch = epoch + 1");

        assertThat(ledger.settle(answers)).isEqualTo(new Settled(List.of(), List.of()));
        assertThat(lease.isLost()).isTrue();
        assertThat(claim().messages()).isEmpty();
        assertThat(count("delay_message")).isOne();
    }

    @Test
    void aClaimEndsWhatHasExpiredAndRemovesStalePointers() {
        DelayId expired = send(message(-5_000).expires(Duration.ofSeconds(1)));
        scheduler.cancel(send(message(-1)));
        assertThat(count("delay_wheel_seconds")).isEqualTo(2);

        Claim claim = claim();

        assertThat(ids(claim.expired())).containsExactly(expired);
        assertThat(claim.messages()).isEmpty();
        assertThat(count("delay_message") + count("delay_wheel_seconds")).isZero();
    }

    @Test
    void aRateHoldsBackWhatIsBeyondItsCredit() {
        new JdbcOperations(store).limitRate(ORDERS, 8);
        IntStream.rangeClosed(-5, -1).forEach(ms -> send(message(ms)));

        Claim claim = claim();

        assertThat(claim.messages()).hasSize(2);
        assertThat(claim.throttled()).isTrue();
        assertThat(claim.shards().get(0).nextHeadMs()).isEqualTo(clock.millis() - 3);
    }

    @Test
    void aLookAtTheNextMessageClaimsNothing() {
        DelayId id = send(message(-1));
        assertThat(ledger.nextMessages(Map.of(ID, lease)).get(ID).finding()).isEqualTo(NextMessage.Finding.MESSAGE);

        assertThat(scheduler.cancel(id)).isEqualTo(CancelOutcome.CANCELLED);

        assertThat(ledger.nextMessages(Map.of(ID, lease)).get(ID).finding()).isEqualTo(NextMessage.Finding.NOTHING);
        assertThat(count("delay_wheel_seconds")).isZero();
    }

    @Test
    void aProducerKeepsItsNameUntilItIsRenamed() {
        Map<Integer, String> first = ledger.producers(ID, List.of(lease), Set.of());

        assertThat(ledger.producers(ID, List.of(lease), Set.of())).hasSize(1).isEqualTo(first);
        assertThat(ledger.producers(ID, List.of(lease), Set.of(SHARD)))
                .hasSize(1)
                .isNotEqualTo(first);
    }

    private DelayedMessage.Builder message(long inMs) {
        return DelayedMessage.builder(ORDERS, Due.at(clock.instant().plusMillis(inMs)), Payload.of(new byte[1]))
                .key("k");
    }

    private DelayId send(DelayedMessage.Builder message) {
        return scheduler.schedule(message.build()).id();
    }

    private Claim claim() {
        ClaimRequest request = new ClaimRequest(
                ID,
                ORDERS,
                List.of(new ClaimRequest.Shard(lease, Floor.BOTTOM, 0, Map.of(), Set.of())),
                10,
                new ClaimRequest.Room(1 << 20, 1 << 20),
                Map.of());
        return ledger.claim(List.of(request), new Budget(1 << 20, 1 << 20), null)
                .get(0);
    }

    private static List<Answer> acknowledged(Claim claim) {
        return Answer.of(claim.messages(), Collections.nCopies(claim.messages().size(), PublishResult.ACKNOWLEDGED), 0);
    }

    private static List<DelayId> ids(List<Claimed> messages) {
        return messages.stream().map(message -> message.delivery().id()).toList();
    }

    private Connection lock(String name) throws SQLException {
        Connection connection = database.getConnection();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute("SELECT id FROM delay_message WHERE name = '" + name + "' FOR UPDATE");
        }
        return connection;
    }

    private int count(String table) {
        return jdbc.queryForObject("SELECT COUNT(*) FROM " + table, Integer.class);
    }
}
