-- Why an instance cannot publish to a destination. A row counts while its instance is in delay_instance.
CREATE TABLE delay_outage (
    instance UUID NOT NULL,
    destination BIGINT NOT NULL,
    reason TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (instance, destination)
);

-- An operator's change to many messages. kind: 0 cancel, 1 shift, 2 redirect, 3 discard. The columns from
-- message_id to due_before are its search, and place is how far that has come. parts is how many rows it has added below.
CREATE TABLE delay_bulk (
    id UUID NOT NULL,
    kind INT NOT NULL,
    message_id TEXT COLLATE "C",
    name TEXT COLLATE "C",
    tag TEXT COLLATE "C",
    topic TEXT COLLATE "C",
    due_from BIGINT,
    due_before BIGINT,
    shift_ms BIGINT,
    target TEXT COLLATE "C",
    actor TEXT COLLATE "C",
    place TEXT COLLATE "C",
    parts INT NOT NULL,
    earliest BIGINT,
    selected BIGINT NOT NULL,
    changed BIGINT NOT NULL,
    skipped BIGINT NOT NULL,
    touched BIGINT NOT NULL,
    PRIMARY KEY (id)
);

-- The messages that such a change has still to reach, in order: 16 bytes of id and 8 of due time for each.
CREATE TABLE delay_bulk_part (
    job UUID NOT NULL,
    part INT NOT NULL,
    messages BYTEA NOT NULL,
    PRIMARY KEY (job, part)
);
