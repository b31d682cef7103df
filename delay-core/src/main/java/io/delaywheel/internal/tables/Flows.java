package io.delaywheel.internal.tables;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Operations;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Statements on {@code delay_flow}: the pause and the rate of a destination. */
public final class Flows {

    /** Unused releases are saved up for this long, which is the largest burst above the rate. */
    public static final long CREDIT_MS = 250;

    private static final Table TABLE = Table.of("delay_flow", "destination BIGINT, paused INT, paid_until_us BIGINT");

    private Flows() {}

    private record Meter(
            long destination, boolean paused, @Nullable Double perSecond, long paidUntilUs) {}

    /**
     * Takes releases from the budgets that all instances share, without waiting for a lock.
     *
     * @param wanted how many each destination would take
     * @return how many each may; one that is left out gets none
     */
    public static Map<Long, Integer> take(Session session, Map<Long, Integer> wanted, long nowMs) {
        List<Meter> meters = session.queryEach(
                "SELECT destination, paused, per_second, paid_until_us FROM "
                        + session.dialect().byPrimaryKey("delay_flow", "f") + " WHERE %s FOR UPDATE SKIP LOCKED",
                session.dialect().matchNumbers("destination", List.copyOf(wanted.keySet())),
                row -> new Meter(row.nextLong(), row.nextBoolean(), row.nextDoubleOrNull(), row.nextLong()));
        Map<Long, Integer> granted = new HashMap<>();
        List<Object[]> payments = new ArrayList<>();
        for (Meter meter : meters) {
            granted.put(
                    meter.destination(),
                    grant(meter, requireNonNull(wanted.get(meter.destination())), nowMs * 1000, payments));
        }
        if (!payments.isEmpty()) {
            session.batch("UPDATE delay_flow SET paid_until_us = ? WHERE destination = ?", payments);
        }
        return granted;
    }

    private static int grant(Meter meter, int wanted, long nowUs, List<Object[]> payments) {
        if (meter.paused()) {
            return 0;
        }
        if (meter.perSecond() == null) {
            return wanted;
        }
        double costUs = 1_000_000 / meter.perSecond();
        long oldestCreditUs = nowUs - Math.max(CREDIT_MS * 1000, (long) Math.ceil(costUs));
        // A time in the future is left from before the clock stepped back.
        long fromUs = Math.min(nowUs, Math.max(meter.paidUntilUs(), oldestCreditUs));
        int granted = (int) Math.min(wanted, Math.floor((double) (nowUs - fromUs) / costUs));
        if (granted > 0 || meter.paidUntilUs() > nowUs) {
            payments.add(new Object[] {fromUs + (long) Math.ceil(granted * costUs), meter.destination()});
        }
        return granted;
    }

    /** The flow of each of some destinations. */
    public static Map<Long, Operations.Flow> read(Session session, List<Long> destinations) {
        Map<Long, Operations.Flow> flows = new HashMap<>();
        destinations.forEach(destination -> flows.put(destination, Operations.Flow.FREE));
        session.queryEach(
                        "SELECT destination, paused, per_second FROM delay_flow WHERE %s",
                        session.dialect().matchNumbers("destination", destinations),
                        row -> Map.entry(
                                row.nextLong(), new Operations.Flow(row.nextBoolean(), row.nextDoubleOrNull())))
                .forEach(row -> flows.put(row.getKey(), row.getValue()));
        return flows;
    }

    public static Operations.Flow read(Session session, long destination) {
        return requireNonNull(read(session, List.of(destination)).get(destination));
    }

    /**
     * Sets the pause or the rate of a destination.
     *
     * @param column {@code paused} or {@code per_second}
     */
    public static void set(Session session, long destination, String column, @Nullable Object value) {
        session.dialect().insertIfAbsent(session, TABLE, destination, false, 0L);
        session.update("UPDATE delay_flow SET " + column + " = ? WHERE destination = ?", value, destination);
    }
}
