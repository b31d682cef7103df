package io.delaywheel.internal.admin;

import io.delaywheel.EngineSettings;
import io.delaywheel.Inspection;
import io.delaywheel.internal.tables.Store;
import java.time.Clock;
import javax.sql.DataSource;

/** An inspection that starts to sample at a size that a test can load. */
public final class SmallBudget {

    public static final int ROWS = 3_000;
    public static final int LARGE_ROWS = 60;
    public static final int DEAD_ROWS = 2_000;

    private SmallBudget() {}

    public static Inspection inspection(DataSource dataSource, Clock clock) {
        return new JdbcInspection(
                Store.open(dataSource, EngineSettings.builder().migrate(false).build(), clock),
                () -> null,
                new Thresholds(ROWS, LARGE_ROWS, DEAD_ROWS));
    }
}
