-- Why an instance cannot publish to a destination. A row counts while its instance is in delay_instance.
CREATE TABLE delay_outage (
    instance UUID NOT NULL,
    destination BIGINT NOT NULL,
    reason VARCHAR_CASESENSITIVE NOT NULL,
    PRIMARY KEY (instance, destination)
);

-- An operator's change to many messages. kind: 0 cancel, 1 shift, 2 redirect, 3 discard. The columns from
-- message_id to due_before are its search, and place is how far that has come. parts is how many rows it has added below.
CREATE TABLE delay_bulk (
    id UUID NOT NULL,
    kind INT NOT NULL,
    message_id VARCHAR_CASESENSITIVE,
    name VARCHAR_CASESENSITIVE,
    tag VARCHAR_CASESENSITIVE,
    topic VARCHAR_CASESENSITIVE,
    due_from BIGINT,
    due_before BIGINT,
    shift_ms BIGINT,
    target VARCHAR_CASESENSITIVE,
    actor VARCHAR_CASESENSITIVE,
    place VARCHAR_CASESENSITIVE,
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
    messages VARBINARY NOT NULL,
    PRIMARY KEY (job, part)
);
