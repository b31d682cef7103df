
CREATE TABLE public.delay_adopted (
    id uuid NOT NULL,
    source bigint NOT NULL,
    ledger bigint NOT NULL,
    entry bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='1', vacuum_index_cleanup='on', vacuum_truncate='false');

CREATE TABLE public.delay_destination (
    id bigint NOT NULL,
    writer bigint NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE public.delay_flow (
    destination bigint NOT NULL,
    paused boolean NOT NULL,
    per_second double precision,
    paid_until_us bigint NOT NULL
);

CREATE TABLE public.delay_instance (
    id uuid NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    heartbeat bigint NOT NULL,
    lease_ms bigint NOT NULL,
    seen bigint NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE public.delay_lease (
    shard integer NOT NULL,
    owner uuid,
    epoch bigint NOT NULL
);

CREATE TABLE public.delay_message (
    id uuid NOT NULL,
    destination bigint NOT NULL,
    due bigint NOT NULL,
    key_hash bigint NOT NULL,
    scheduled bigint NOT NULL,
    expires_ms bigint,
    version integer NOT NULL,
    state integer NOT NULL,
    name text COLLATE pg_catalog."C",
    name_slot uuid,
    tag text COLLATE pg_catalog."C",
    source_id text COLLATE pg_catalog."C",
    schema_id uuid,
    metadata bytea,
    payload bytea
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='1', vacuum_truncate='false');

CREATE TABLE public.delay_parked (
    id uuid NOT NULL,
    destination bigint NOT NULL,
    parked bigint NOT NULL,
    reason text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE public.delay_schema (
    id uuid NOT NULL,
    writer bigint NOT NULL,
    content bytea NOT NULL
);

CREATE TABLE public.delay_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);

CREATE TABLE public.delay_stale_pointer (
    destination bigint NOT NULL,
    due bigint NOT NULL,
    key_hash bigint NOT NULL,
    id uuid NOT NULL,
    shard integer NOT NULL,
    version integer NOT NULL,
    bytes integer NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='1', vacuum_index_cleanup='on', vacuum_truncate='false');

CREATE TABLE public.delay_stream (
    destination bigint NOT NULL,
    shard integer NOT NULL,
    producer text NOT NULL COLLATE pg_catalog."C",
    next_sequence bigint NOT NULL,
    stamps bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='1', vacuum_index_cleanup='on', vacuum_truncate='false');

CREATE TABLE public.delay_wheel (
    id uuid NOT NULL,
    shards integer NOT NULL,
    format integer NOT NULL
);

CREATE TABLE public.delay_wheel_days (
    destination bigint NOT NULL,
    due bigint NOT NULL,
    key_hash bigint NOT NULL,
    id uuid NOT NULL,
    shard integer NOT NULL,
    version integer NOT NULL,
    bytes integer NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02', vacuum_index_cleanup='on', vacuum_truncate='false');

CREATE TABLE public.delay_wheel_hours (
    destination bigint NOT NULL,
    due bigint NOT NULL,
    key_hash bigint NOT NULL,
    id uuid NOT NULL,
    shard integer NOT NULL,
    version integer NOT NULL,
    bytes integer NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02', vacuum_index_cleanup='on', vacuum_truncate='false');

CREATE TABLE public.delay_wheel_minutes (
    destination bigint NOT NULL,
    due bigint NOT NULL,
    key_hash bigint NOT NULL,
    id uuid NOT NULL,
    shard integer NOT NULL,
    version integer NOT NULL,
    bytes integer NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='1', vacuum_index_cleanup='on', vacuum_truncate='false');

CREATE TABLE public.delay_wheel_seconds (
    destination bigint NOT NULL,
    due bigint NOT NULL,
    key_hash bigint NOT NULL,
    id uuid NOT NULL,
    shard integer NOT NULL,
    version integer NOT NULL,
    bytes integer NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='1', vacuum_index_cleanup='on', vacuum_truncate='false');

INSERT INTO public.delay_adopted VALUES
	('b35b07b6-f32a-531a-29b0-759d6295e054', 4742122821122130104, 12, 7);

INSERT INTO public.delay_destination VALUES
	(-6916379109149456599, -8927650976133877208, 'persistent://public/default/orders'),
	(-7819214092664139399, -5317815891862007154, 'persistent://public/default/other');

INSERT INTO public.delay_flow VALUES
	(-7819214092664139399, true, 50, 0);

INSERT INTO public.delay_lease VALUES
	(0, NULL, 2),
	(1, NULL, 2),
	(2, NULL, 2),
	(3, NULL, 2),
	(4, NULL, 2),
	(5, NULL, 2),
	(6, NULL, 2),
	(7, NULL, 2),
	(8, NULL, 2),
	(9, NULL, 2),
	(10, NULL, 2),
	(11, NULL, 2),
	(12, NULL, 2),
	(13, NULL, 2),
	(14, NULL, 2),
	(15, NULL, 2),
	(16, NULL, 2),
	(17, NULL, 2),
	(18, NULL, 2),
	(19, NULL, 2),
	(20, NULL, 2),
	(21, NULL, 2),
	(22, NULL, 2),
	(23, NULL, 2),
	(24, NULL, 2),
	(25, NULL, 2),
	(26, NULL, 2),
	(27, NULL, 2),
	(28, NULL, 2),
	(29, NULL, 2),
	(30, NULL, 2),
	(31, NULL, 2),
	(32, NULL, 2),
	(33, NULL, 2),
	(34, NULL, 2),
	(35, NULL, 2),
	(36, NULL, 2),
	(37, NULL, 2),
	(38, NULL, 2),
	(39, NULL, 2),
	(40, NULL, 2),
	(41, NULL, 2),
	(42, NULL, 2),
	(43, NULL, 2),
	(44, NULL, 2),
	(45, NULL, 2),
	(46, NULL, 2),
	(47, NULL, 2),
	(48, NULL, 2),
	(49, NULL, 2),
	(50, NULL, 2),
	(51, NULL, 2),
	(52, NULL, 2),
	(53, NULL, 2),
	(54, NULL, 2),
	(55, NULL, 2),
	(56, NULL, 2),
	(57, NULL, 2),
	(58, NULL, 2),
	(59, NULL, 2),
	(60, NULL, 2),
	(61, NULL, 2),
	(62, NULL, 2),
	(63, NULL, 2);

INSERT INTO public.delay_message VALUES
	('01a2acb0-6ab1-735f-a6f2-95dd9e204706', -6916379109149456599, 1896084920000, -3593164808201481821, 1896084920000, NULL, 0, 2, NULL, NULL, NULL, NULL, NULL, NULL, '\x7061726b6564'),
	('01a2acb0-6b0d-785b-a62d-6e41a4d10aa5', -6916379109149456599, 1896084950000, -9055398367036157706, 1896084920000, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, '\x01000000016b', '\x7365636f6e6473'),
	('01a2acb0-6b10-75ea-8949-2015b5d07667', -6916379109149456599, 1896086720000, -9055398367036157706, 1896084920000, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, '\x01000000016b', '\x6d696e75746573'),
	('01a2acb0-6b12-7cf0-b856-f68be24195ab', -6916379109149456599, 1896156920000, -9055398367036157706, 1896084920000, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, '\x01000000016b', '\x686f757273'),
	('01a2acb0-6b16-7fa8-a5f2-77d162455b90', -6916379109149456599, 1930644920000, -9055398367036157706, 1896084920000, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, '\x01000000016b', '\x64617973'),
	('01a2acb0-6ab9-7ceb-9d35-fcf318842fd4', -6916379109149456599, 1896084920000, -9055398367036157706, 1896084920000, NULL, 0, 1, 'n', '01a2acb0-6ab9-7ceb-9d35-fcf318842fd4', NULL, NULL, NULL, '\x01000000016b', '\x617474656d70746564'),
	('01a2acb0-6b18-7a7d-b133-81786f245c10', -6916379109149456599, 1896257720000, 1133984852549889874, 1896084920000, NULL, 0, 0, 'n', '00000000-0000-0000-0000-000000000000', 't', NULL, 'b384c0aa-112a-09d5-faae-b4b8e26a4edf', '\x02000000044150383d030000000107040000000800000000000000630500000002c3a90600000002c3bc', '\x77686f6c65'),
	('01a2acb0-6b1e-7c79-b531-e6d9467eed5f', -6916379109149456599, 1896088520000, -5241971486594925653, 1896084920000, 60000, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, '\x6578706972696e67'),
	('01a2acb0-6b24-7b95-97aa-eb0d003ecdd8', -6916379109149456599, 1896344120000, -5073411029107360664, 1896084920000, NULL, 1, 0, NULL, NULL, NULL, NULL, NULL, NULL, '\x6d6f766564'),
	('01a2acb0-6b2c-790e-abb7-9660c2aa581b', -6916379109149456599, 1896171320000, -2032135156392849733, 1896084920000, NULL, 0, 0, NULL, NULL, NULL, '12:7:-1', NULL, NULL, '\x61646f70746564'),
	('01a2acb0-6b34-763e-82c1-64c6186b14e4', -7819214092664139399, 1896084920000, 3049171582269613773, 1896084920000, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, '\x706175736564');

INSERT INTO public.delay_parked VALUES
	('01a2acb0-6ab1-735f-a6f2-95dd9e204706', -6916379109149456599, 1896084920000, 'too large');

INSERT INTO public.delay_schema VALUES
	('b384c0aa-112a-09d5-faae-b4b8e26a4edf', -8336869305058743192, '\x0700000006535452494e470800000006537472696e67090000000005000000076368617273657406000000055554462d38');

INSERT INTO public.delay_schema_history VALUES
	(1, '1', 'wheel', 'SQL', 'V1__wheel.sql', 1612487339, 'delay', '2026-12-25 10:12:52.389156', 80, true);

INSERT INTO public.delay_stale_pointer VALUES
	(-6916379109149456599, 1896862520000, 899222031637494949, '01a2acb0-6b1f-7b5e-9070-20dcd82f4210', 37, 0, 9),
	(-6916379109149456599, 1896862520000, -5073411029107360664, '01a2acb0-6b24-7b95-97aa-eb0d003ecdd8', 40, 0, 5);

INSERT INTO public.delay_stream VALUES
	(-6916379109149456599, 54, 'delay-wheel-1', 8, '\x01a2acb06ab97ceb9d35fcf318842fd400000000ffffffff0000000000000007');

INSERT INTO public.delay_wheel VALUES
	('51aeb2ea-3276-4f6c-a664-96342b2e3088', 64, 1);

INSERT INTO public.delay_wheel_days VALUES
	(-6916379109149456599, 1930644920000, -9055398367036157706, '01a2acb0-6b16-7fa8-a5f2-77d162455b90', 54, 0, 10),
	(-6916379109149456599, 1896257720000, 1133984852549889874, '01a2acb0-6b18-7a7d-b133-81786f245c10', 18, 0, 47),
	(-6916379109149456599, 1896862520000, 899222031637494949, '01a2acb0-6b1f-7b5e-9070-20dcd82f4210', 37, 0, 9),
	(-6916379109149456599, 1896862520000, -5073411029107360664, '01a2acb0-6b24-7b95-97aa-eb0d003ecdd8', 40, 0, 5),
	(-6916379109149456599, 1896344120000, -5073411029107360664, '01a2acb0-6b24-7b95-97aa-eb0d003ecdd8', 40, 1, 5);

INSERT INTO public.delay_wheel_hours VALUES
	(-6916379109149456599, 1896156920000, -9055398367036157706, '01a2acb0-6b12-7cf0-b856-f68be24195ab', 54, 0, 11),
	(-6916379109149456599, 1896171320000, -2032135156392849733, '01a2acb0-6b2c-790e-abb7-9660c2aa581b', 59, 0, 7);

INSERT INTO public.delay_wheel_minutes VALUES
	(-6916379109149456599, 1896086720000, -9055398367036157706, '01a2acb0-6b10-75ea-8949-2015b5d07667', 54, 0, 13),
	(-6916379109149456599, 1896088520000, -5241971486594925653, '01a2acb0-6b1e-7c79-b531-e6d9467eed5f', 43, 0, 8);

INSERT INTO public.delay_wheel_seconds VALUES
	(-6916379109149456599, 1896084920000, -9055398367036157706, '01a2acb0-6ab9-7ceb-9d35-fcf318842fd4', 54, 0, 15),
	(-6916379109149456599, 1896084950000, -9055398367036157706, '01a2acb0-6b0d-785b-a62d-6e41a4d10aa5', 54, 0, 13),
	(-7819214092664139399, 1896084920000, 3049171582269613773, '01a2acb0-6b34-763e-82c1-64c6186b14e4', 13, 0, 6);

ALTER TABLE ONLY public.delay_adopted
    ADD CONSTRAINT delay_adopted_pkey PRIMARY KEY (source, ledger, entry, id);

ALTER TABLE ONLY public.delay_destination
    ADD CONSTRAINT delay_destination_pkey PRIMARY KEY (id, writer);

ALTER TABLE ONLY public.delay_flow
    ADD CONSTRAINT delay_flow_pkey PRIMARY KEY (destination);

ALTER TABLE ONLY public.delay_instance
    ADD CONSTRAINT delay_instance_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.delay_lease
    ADD CONSTRAINT delay_lease_pkey PRIMARY KEY (shard);

ALTER TABLE ONLY public.delay_message
    ADD CONSTRAINT delay_message_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.delay_parked
    ADD CONSTRAINT delay_parked_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.delay_schema_history
    ADD CONSTRAINT delay_schema_history_pk PRIMARY KEY (installed_rank);

ALTER TABLE ONLY public.delay_schema
    ADD CONSTRAINT delay_schema_pkey PRIMARY KEY (id, writer);

ALTER TABLE ONLY public.delay_stale_pointer
    ADD CONSTRAINT delay_stale_pointer_pkey PRIMARY KEY (shard, due, id, version);

ALTER TABLE ONLY public.delay_stream
    ADD CONSTRAINT delay_stream_pkey PRIMARY KEY (destination, shard);

ALTER TABLE ONLY public.delay_wheel_days
    ADD CONSTRAINT delay_wheel_days_pkey PRIMARY KEY (shard, due, id, version);

ALTER TABLE ONLY public.delay_wheel_hours
    ADD CONSTRAINT delay_wheel_hours_pkey PRIMARY KEY (shard, due, id, version);

ALTER TABLE ONLY public.delay_wheel_minutes
    ADD CONSTRAINT delay_wheel_minutes_pkey PRIMARY KEY (shard, due, id, version);

ALTER TABLE ONLY public.delay_wheel
    ADD CONSTRAINT delay_wheel_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.delay_wheel_seconds
    ADD CONSTRAINT delay_wheel_seconds_pkey PRIMARY KEY (destination, shard, due, id, version);

CREATE UNIQUE INDEX delay_message_name ON public.delay_message USING btree (name, name_slot) WHERE (name IS NOT NULL);

CREATE INDEX delay_message_source ON public.delay_message USING btree (source_id) WHERE (source_id IS NOT NULL);

CREATE INDEX delay_message_tag ON public.delay_message USING btree (tag, id) WHERE (tag IS NOT NULL);

CREATE INDEX delay_parked_destination ON public.delay_parked USING btree (destination, id);

CREATE INDEX delay_schema_history_s_idx ON public.delay_schema_history USING btree (success);

