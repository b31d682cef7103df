package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Shape;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Five bursts and then live traffic, while a transaction such as a nightly report keeps every deleted row in place. */
final class OpenSnapshot implements Isolation.Neighbour {

    private static final int BURSTS = 5;

    /** It rises several times a second, except in a snapshot. */
    private static final String HEARTBEAT = "SELECT COALESCE(SUM(heartbeat), 0) FROM delay_instance";

    private final Bench bench;
    private final SingleConnectionDataSource report = new SingleConnectionDataSource();
    private final int count;
    private @Nullable Long seen;

    private OpenSnapshot(Bench bench) {
        this.bench = bench;
        this.count = Drain.messages(bench);
    }

    static void run(Bench bench) throws Exception {
        Isolation.measure(bench, new OpenSnapshot(bench));
    }

    /** A first burst that was slow for want of compiling would make the fifth look good. */
    @Override
    public void prepare(Wheel wheel) throws IOException {
        Drain drain = drain(wheel);
        WarmUp.untilCompiled(bench, wheel.app(), () -> drain.rehearse(count / 4));
        wheel.database().reclaim();
    }

    @Override
    public long arrive(Wheel wheel) throws IOException, SQLException {
        report.setUrl(wheel.database().url());
        report.setSuppressClose(true);
        report.setAutoCommit(false);
        report.getConnection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        seen = heartbeat();
        bench.record("messages", count);
        Drain drain = drain(wheel);
        for (int burst = 1; burst <= BURSTS; burst++) {
            bench.record("burst_" + burst + "_seconds", drain.time(count));
        }
        return Isolation.soon();
    }

    @Override
    public void check(Wheel wheel) {
        if (!Objects.equals(seen, heartbeat())) {
            throw new IllegalStateException("The snapshot did not stay open.");
        }
    }

    @Override
    public void leave() {
        report.resetConnection();
    }

    private Drain drain(Wheel wheel) {
        return new Drain(bench, wheel, bench::newTopic, Shape.BARE, "");
    }

    private @Nullable Long heartbeat() {
        return new JdbcTemplate(report).queryForObject(HEARTBEAT, Long.class);
    }
}
