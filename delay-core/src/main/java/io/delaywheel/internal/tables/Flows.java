package io.delaywheel.internal.tables;

import io.delaywheel.Operations;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import org.jspecify.annotations.Nullable;

/** Statements on {@code delay_flow}: the pause and the rate of a destination. */
public final class Flows {

    /** Unused releases are saved up for this long, which is the largest burst above the rate. */
    public static final long CREDIT_MS = 250;

    private static final Table TABLE = Table.of("delay_flow", "destination BIGINT, paused INT, paid_until_us BIGINT");

    private Flows() {}

    private record Meter(boolean paused, @Nullable Double perSecond, long paidUntilUs) {}

    /** Takes up to {@code wanted} releases from the budget that all instances share, without waiting for a lock. */
    public static int take(Session session, long destination, int wanted, long nowMs) {
        Meter meter = session.first(
                        "SELECT paused, per_second, paid_until_us FROM delay_flow WHERE destination = ? FOR UPDATE SKIP LOCKED",
                        row -> new Meter(row.nextBoolean(), row.nextDoubleOrNull(), row.nextLong()),
                        destination)
                .orElse(null);
        if (meter == null || meter.paused()) {
            return 0;
        }
        if (meter.perSecond() == null) {
            return wanted;
        }
        long nowUs = nowMs * 1000;
        double costUs = 1_000_000 / meter.perSecond();
        long oldestCreditUs = nowUs - Math.max(CREDIT_MS * 1000, (long) Math.ceil(costUs));
        // A time in the future is left from before the clock stepped back.
        long fromUs = Math.min(nowUs, Math.max(meter.paidUntilUs(), oldestCreditUs));
        int granted = (int) Math.min(wanted, Math.floor((double) (nowUs - fromUs) / costUs));
        if (granted > 0 || meter.paidUntilUs() > nowUs) {
            session.update(
                    "UPDATE delay_flow SET paid_until_us = ? WHERE destination = ?",
                    fromUs + (long) Math.ceil(granted * costUs),
                    destination);
        }
        return granted;
    }

    public static Operations.Flow read(Session session, long destination) {
        return session.first(
                        "SELECT paused, per_second FROM delay_flow WHERE destination = ?",
                        row -> new Operations.Flow(row.nextBoolean(), row.nextDoubleOrNull()),
                        destination)
                .orElse(Operations.Flow.FREE);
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
