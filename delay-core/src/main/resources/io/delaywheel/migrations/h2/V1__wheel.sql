-- Times are epoch milliseconds by the database's clock, unless a name gives another unit.

-- One row: the random id of this wheel, its number of shards, and the number of its latest migration.
CREATE TABLE delay_wheel (
    id UUID NOT NULL,
    shards INT NOT NULL,
    format INT NOT NULL,
    PRIMARY KEY (id)
);
INSERT INTO delay_wheel (id, shards, format) VALUES (RANDOM_UUID(), 64, 1);

-- The instances that deliver. Each raises its heartbeat, and the others remove a row that stands still for lease_ms.
CREATE TABLE delay_instance (
    id UUID NOT NULL,
    name VARCHAR_CASESENSITIVE(512) NOT NULL,
    heartbeat BIGINT NOT NULL,
    lease_ms BIGINT NOT NULL,
    seen BIGINT NOT NULL,
    PRIMARY KEY (id)
);

-- Who owns each shard. The epoch rises with every change of owner.
CREATE TABLE delay_lease (
    shard INT NOT NULL,
    owner UUID,
    epoch BIGINT NOT NULL,
    PRIMARY KEY (shard)
);
INSERT INTO delay_lease (shard, epoch)
SELECT n, 0 FROM SYSTEM_RANGE(0, 63) numbers (n);

-- Topics and payload schemas, each keyed by a hash of its content and never changed.
-- Transactions that first use one at the same time each write a copy under a random number, so that none has to wait.
CREATE TABLE delay_destination (
    id BIGINT NOT NULL,
    writer BIGINT NOT NULL,
    topic VARCHAR_CASESENSITIVE(1000) NOT NULL,
    PRIMARY KEY (id, writer)
);

CREATE TABLE delay_schema (
    id UUID NOT NULL,
    writer BIGINT NOT NULL,
    content VARBINARY NOT NULL,
    PRIMARY KEY (id, writer)
);

-- Pause and rate of a destination. Releases are paid for up to paid_until_us.
CREATE TABLE delay_flow (
    destination BIGINT NOT NULL,
    paused BOOLEAN NOT NULL,
    per_second DOUBLE PRECISION,
    paid_until_us BIGINT NOT NULL,
    PRIMARY KEY (destination)
);

-- The one authority on a message. state: 0 pending, 1 attempted, 2 parked.
-- name_slot is all zeros while the message holds its name, and its own id once a later message has taken the name.
CREATE TABLE delay_message (
    id UUID NOT NULL,
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    scheduled BIGINT NOT NULL,
    expires_ms BIGINT,
    version INT NOT NULL,
    state INT NOT NULL,
    name VARCHAR_CASESENSITIVE(512),
    name_slot UUID,
    tag VARCHAR_CASESENSITIVE(512),
    source_id VARCHAR_CASESENSITIVE(512),
    schema_id UUID,
    metadata VARBINARY,
    payload VARBINARY,
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX delay_message_name ON delay_message (name, name_slot);
CREATE INDEX delay_message_tag ON delay_message (tag, id);
CREATE INDEX delay_message_source ON delay_message (source_id);

-- The levels of the wheel hold pointers to messages. The finest is read by destination, the others by time alone.
CREATE TABLE delay_wheel_seconds (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id UUID NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (destination, shard, due, id, version)
);

CREATE TABLE delay_wheel_minutes (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id UUID NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (shard, due, id, version)
);

CREATE TABLE delay_wheel_hours (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id UUID NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (shard, due, id, version)
);

CREATE TABLE delay_wheel_days (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id UUID NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (shard, due, id, version)
);

-- Pointers that a cancel or a move has outdated, until the owner of the shard removes them from the levels.
CREATE TABLE delay_stale_pointer (
    destination BIGINT NOT NULL,
    due BIGINT NOT NULL,
    key_hash BIGINT NOT NULL,
    id UUID NOT NULL,
    shard INT NOT NULL,
    version INT NOT NULL,
    bytes INT NOT NULL,
    PRIMARY KEY (shard, due, id, version)
);

-- Parked messages, which have no pointer.
CREATE TABLE delay_parked (
    id UUID NOT NULL,
    destination BIGINT NOT NULL,
    parked BIGINT NOT NULL,
    reason VARCHAR_CASESENSITIVE(4000) NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX delay_parked_destination ON delay_parked (destination, id);

-- Exactly-once mode: the producer name of a shard, its next sequence id, and the stamps of its last claim.
CREATE TABLE delay_stream (
    destination BIGINT NOT NULL,
    shard INT NOT NULL,
    producer VARCHAR_CASESENSITIVE(200) NOT NULL,
    next_sequence BIGINT NOT NULL,
    stamps VARBINARY NOT NULL,
    PRIMARY KEY (destination, shard)
);

-- Hashes of the ids that intake has adopted and that their source could still hand over again.
CREATE TABLE delay_adopted (
    id UUID NOT NULL,
    source BIGINT NOT NULL,
    ledger BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    PRIMARY KEY (source, ledger, entry, id)
);
