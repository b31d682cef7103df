-- At most one row: how long endings are kept (0 is off), since when none is missing, and the topics that have a
-- history, one to a line. With no topic, all have one. The version rises with each change of the setting.
CREATE TABLE delay_history (
    id INT NOT NULL,
    version BIGINT NOT NULL,
    retention_ms BIGINT NOT NULL,
    since BIGINT NOT NULL,
    topics MEDIUMBLOB NOT NULL,
    PRIMARY KEY (id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- How messages ended. fate: 0 delivered, 1 cancelled, 2 replaced, 3 expired, 4 discarded.
CREATE TABLE delay_ending (
    ended BIGINT NOT NULL,
    id BINARY(16) NOT NULL,
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    fate INT NOT NULL,
    attempted INT NOT NULL,
    name VARBINARY(1536),
    tag VARBINARY(1536),
    source_id VARBINARY(1536),
    message_key BLOB,
    broker_id BLOB,
    actor BLOB,
    PRIMARY KEY (ended, id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE INDEX delay_ending_id ON delay_ending (id);
CREATE INDEX delay_ending_name ON delay_ending (name, ended, id);
CREATE INDEX delay_ending_tag ON delay_ending (tag, ended, id);
CREATE INDEX delay_ending_source ON delay_ending (source_id, ended, id);

-- The epoch up to which the shard's owners have known of history. Older code raises the epoch alone.
ALTER TABLE delay_lease ADD COLUMN recorded BIGINT;
