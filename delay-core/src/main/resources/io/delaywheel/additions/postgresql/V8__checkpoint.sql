-- A listener's checkpoint, by the hash of its name. The epoch rises with each owner, and the generation with each reset.
-- Each transaction of the listener locks this row.
CREATE TABLE delay_checkpoint (
    id BIGINT NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    topic TEXT COLLATE "C",
    generation BIGINT NOT NULL,
    epoch BIGINT NOT NULL,
    PRIMARY KEY (id)
);

-- Who runs it, and until when. It is a row of its own, so that a renewal meets no transaction of the listener.
CREATE TABLE delay_checkpoint_lease (
    id BIGINT NOT NULL,
    epoch BIGINT NOT NULL,
    owner TEXT COLLATE "C",
    expires BIGINT NOT NULL,
    PRIMARY KEY (id)
) WITH (fillfactor = 50);

-- Each key that the handler holds. mark is a hash of the position of the message that it was last given, and counts
-- while generation is the checkpoint's.
CREATE TABLE delay_checkpoint_key (
    checkpoint_id BIGINT NOT NULL,
    key_hash UUID NOT NULL,
    message_key BYTEA NOT NULL,
    generation BIGINT NOT NULL,
    mark BIGINT NOT NULL,
    PRIMARY KEY (checkpoint_id, key_hash)
);
