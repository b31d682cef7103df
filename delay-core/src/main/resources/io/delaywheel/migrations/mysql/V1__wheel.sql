-- Times are epoch milliseconds by the database's clock, unless a name gives another unit.
-- Text is stored as UTF-8 bytes, so that no collation or connection setting changes how it compares.

-- One row: the random id of this wheel, its number of shards, and the number of its latest migration.
CREATE TABLE delay_wheel (
    id BINARY(16) NOT NULL,
    shards INT NOT NULL,
    format INT NOT NULL,
    PRIMARY KEY (id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
INSERT INTO delay_wheel (id, shards, format) VALUES (UNHEX(LEFT(SHA2(CONCAT(UUID(), RAND()), 256), 32)), 64, 1);

-- The instances that deliver. Each raises its heartbeat, and the others remove a row that stands still for lease_ms.
CREATE TABLE delay_instance (
    id BINARY(16) NOT NULL,
    name VARBINARY(1536) NOT NULL,
    heartbeat BIGINT NOT NULL,
    lease_ms BIGINT NOT NULL,
    seen BIGINT NOT NULL,
    PRIMARY KEY (id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- Who owns each shard. The epoch rises with every change of owner.
CREATE TABLE delay_lease (
    shard INT NOT NULL,
    owner BINARY(16),
    epoch BIGINT NOT NULL,
    PRIMARY KEY (shard)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
INSERT INTO delay_lease (shard, epoch)
WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 63) SELECT n, 0 FROM numbers;

-- Topics and payload schemas, each keyed by a hash of its content and never changed.
-- Transactions that first use one at the same time each write a copy under a random number, so that none has to wait.
CREATE TABLE delay_destination (
    id BIGINT NOT NULL,
    writer BIGINT NOT NULL,
    topic VARBINARY(3000) NOT NULL,
    PRIMARY KEY (id, writer)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE delay_schema (
    id BINARY(16) NOT NULL,
    writer BIGINT NOT NULL,
    content LONGBLOB NOT NULL,
    PRIMARY KEY (id, writer)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- Pause and rate of a destination. Releases are paid for up to paid_until_us.
CREATE TABLE delay_flow (
    destination BIGINT NOT NULL,
    paused BOOLEAN NOT NULL,
    per_second DOUBLE PRECISION,
    paid_until_us BIGINT NOT NULL,
    PRIMARY KEY (destination)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- The one authority on a message. state: 0 pending, 1 attempted, 2 parked.
-- name_slot is all zeros while the message holds its name, and its own id once a later message has taken the name.
CREATE TABLE delay_message (
    id BINARY(16) NOT NULL,
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    scheduled BIGINT NOT NULL,
    expires_ms BIGINT,
    version INT NOT NULL,
    state INT NOT NULL,
    name VARBINARY(1536),
    name_slot BINARY(16),
    tag VARBINARY(1536),
    source_id VARBINARY(1536),
    schema_id BINARY(16),
    metadata LONGBLOB,
    payload LONGBLOB,
    PRIMARY KEY (id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
CREATE UNIQUE INDEX delay_message_name ON delay_message (name, name_slot);
CREATE INDEX delay_message_tag ON delay_message (tag, id);
CREATE INDEX delay_message_source ON delay_message (source_id);

-- The levels of the wheel hold pointers to messages. The finest is read by destination, the others by time alone.
CREATE TABLE delay_wheel_seconds (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id BINARY(16) NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (destination, shard, due, id, version)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE delay_wheel_minutes (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id BINARY(16) NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (shard, due, id, version)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE delay_wheel_hours (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id BINARY(16) NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (shard, due, id, version)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE delay_wheel_days (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id BINARY(16) NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (shard, due, id, version)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- Pointers that a cancel or a move has outdated, until the owner of the shard removes them from the levels.
CREATE TABLE delay_stale_pointer (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id BINARY(16) NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (shard, due, id, version)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- Parked messages, which have no pointer.
CREATE TABLE delay_parked (
    id BINARY(16) NOT NULL,
    destination BIGINT NOT NULL,
    parked BIGINT NOT NULL,
    reason VARBINARY(12000) NOT NULL,
    PRIMARY KEY (id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
CREATE INDEX delay_parked_destination ON delay_parked (destination, id);

-- Exactly-once mode: the producer name of a shard, its next sequence id, and the stamps of its last claim.
CREATE TABLE delay_stream (
    destination BIGINT NOT NULL,
    shard INT NOT NULL,
    producer VARBINARY(600) NOT NULL,
    next_sequence BIGINT NOT NULL,
    stamps LONGBLOB NOT NULL,
    PRIMARY KEY (destination, shard)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- Hashes of the ids that intake has adopted and that their source could still hand over again.
CREATE TABLE delay_adopted (
    id BINARY(16) NOT NULL,
    source BIGINT NOT NULL,
    ledger BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    PRIMARY KEY (source, ledger, entry, id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
