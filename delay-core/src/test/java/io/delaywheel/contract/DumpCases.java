package io.delaywheel.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.DelayId;
import io.delaywheel.Metadata;
import io.delaywheel.Operations;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StreamRow;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.spi.Adoption;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** What a release stored opens whole in every later one. Never edit a dump: add one for each new format. */
abstract class DumpCases extends Cases {
    DumpCases(TestDatabase database) {
        super(database);
    }

    @Test
    void theFirstFormatOpensAndDeliversMessagesInEveryState() {
        try (HikariDataSource old = database.create()) {
            database.loadFirstFormat(old);
            jdbc = new JdbcTemplate(old);
            use(stepped(old, settings().migrate(true)));

            assertStateIsKept(old);
            advance(Duration.ofDays(400));
            assertThat(outbox.texts())
                    .containsExactlyInAnyOrder(
                            "attempted", "seconds", "minutes", "hours", "days", "whole", "moved", "adopted")
                    .containsSubsequence("attempted", "seconds", "minutes", "hours", "days");
            assertThat(heard.expired).extracting(Outbox::text).containsExactly("expiring");
            assertThat(outbox.published).extracting(Delivery::id).contains(DelayId.of("12:7:-1"));

            operations.resume(OTHER);
            operations.retryParked(ORDERS, Operations.Overtaken.SKIP_KEYED);
            advance(SECOND);
            assertThat(outbox.texts()).hasSize(10).contains("paused", "parked");
            assertNoRowsLeft();
            engine.close();
        }
    }

    private void assertStateIsKept(DataSource old) {
        StoredMessage whole = scheduler.find("n").orElseThrow();
        assertThat(whole.metadata())
                .isEqualTo(new Metadata("AP8=", true, new byte[] {7}, Instant.ofEpochMilli(99), Map.of("é", "ü")));
        assertThat(scheduler.payload(whole.id()))
                .contains(new Payload(
                        "whole".getBytes(UTF_8),
                        new PayloadSchema("STRING", "String", new byte[0], Map.of("charset", "UTF-8"))));
        assertThat(scheduler.listTag("t", null, 10).messages()).containsExactly(whole);
        assertThat(operations.flow(OTHER)).isEqualTo(new Operations.Flow(true, 50.0));
        assertThat(operations.listParked(null, null, 10).messages())
                .extracting(StoredMessage::parkReason)
                .containsExactly("too large");
        assertThat(engine.adopter()
                        .adopt(
                                "source",
                                List.of(new Adoption(
                                        DelayId.of("12:7:-1"),
                                        new Adoption.Position(12, 7),
                                        message("again", SECOND).build()))))
                .isZero();
        List<StreamRow> streams = Store.open(old, settings().build(), clock)
                .database()
                .guarded(session -> StreamRow.read(
                        session, Map.of(Hashes.of(ORDERS.topic()), Set.of(Hashes.shard(Hashes.of("k"), 64)))));
        assertThat(streams)
                .flatExtracting(StreamRow::stamps)
                .extracting(StreamRow.Stamp::sequence)
                .containsExactly(7L);
    }
}
