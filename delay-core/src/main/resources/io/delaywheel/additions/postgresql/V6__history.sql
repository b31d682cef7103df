-- At most one row: how long endings are kept (0 is off), since when none is missing, and the topics that have a
-- history, one to a line. With no topic, all have one. The version rises with each change of the setting.
CREATE TABLE delay_history (
    id INT NOT NULL,
    version BIGINT NOT NULL,
    retention_ms BIGINT NOT NULL,
    since BIGINT NOT NULL,
    topics TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (id)
);

-- How messages ended. fate: 0 delivered, 1 cancelled, 2 replaced, 3 expired, 4 discarded.
CREATE TABLE delay_ending (
    ended BIGINT NOT NULL,
    id UUID NOT NULL,
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    fate INT NOT NULL,
    attempted INT NOT NULL,
    name TEXT COLLATE "C",
    tag TEXT COLLATE "C",
    source_id TEXT COLLATE "C",
    message_key BYTEA,
    broker_id TEXT COLLATE "C",
    actor TEXT COLLATE "C",
    PRIMARY KEY (ended, id)
) WITH (autovacuum_vacuum_scale_factor = 0.05, vacuum_index_cleanup = on, vacuum_truncate = false);

CREATE INDEX delay_ending_id ON delay_ending (id);
CREATE INDEX delay_ending_name ON delay_ending (name, ended, id) WHERE name IS NOT NULL;
CREATE INDEX delay_ending_tag ON delay_ending (tag, ended, id) WHERE tag IS NOT NULL;
CREATE INDEX delay_ending_source ON delay_ending (source_id, ended, id) WHERE source_id IS NOT NULL;

-- The epoch up to which the shard's owners have known of history. Older code raises the epoch alone.
ALTER TABLE delay_lease ADD COLUMN recorded BIGINT;
