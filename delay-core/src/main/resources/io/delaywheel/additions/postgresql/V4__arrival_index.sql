-- By this a poll reads only the pointers that are new. Run it outside a transaction, and drop the index if it fails.
CREATE INDEX CONCURRENTLY delay_wheel_seconds_arrived ON delay_wheel_seconds (arrived) WHERE arrived IS NOT NULL;
