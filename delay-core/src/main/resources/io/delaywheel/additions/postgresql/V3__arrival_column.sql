-- The transaction that wrote each pointer. The default fills it whichever revision writes, and no row is rewritten.
ALTER TABLE delay_wheel_seconds ADD COLUMN arrived XID8, ALTER COLUMN arrived SET DEFAULT pg_current_xact_id();
