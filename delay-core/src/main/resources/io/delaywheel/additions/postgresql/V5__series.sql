-- A series. Its message is the row of delay_message with the same id, which has state 2 and version -2 and no pointer.
-- Its rule holds for the times after since, and former lists earlier rules of which it may still owe a time.
-- It has used up passed_count times by passed, and stores the occurrence for nominal next; wall is that as local time.
-- due is when that one is to leave and wake when the series is next looked at. Both are null while it is paused.
-- outstanding lists the occurrences that may still be stored. if_missed: 0 latest, 1 all, 2 skip.
CREATE TABLE delay_series (
    id UUID NOT NULL,
    rule TEXT COLLATE "C" NOT NULL,
    zone TEXT COLLATE "C",
    until_ms BIGINT,
    times BIGINT,
    if_missed INT NOT NULL,
    spread_ms BIGINT NOT NULL,
    since BIGINT NOT NULL,
    former TEXT COLLATE "C" NOT NULL,
    bytes INT NOT NULL,
    paused INT NOT NULL,
    passed BIGINT NOT NULL,
    passed_count BIGINT NOT NULL,
    nominal BIGINT,
    wall BIGINT,
    occurrence BIGINT,
    moved BIGINT,
    outstanding BYTEA NOT NULL,
    due BIGINT,
    wake BIGINT,
    PRIMARY KEY (id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, vacuum_index_cleanup = on, vacuum_truncate = false);
CREATE INDEX delay_series_wake ON delay_series (wake);
CREATE INDEX delay_series_due ON delay_series (due);
