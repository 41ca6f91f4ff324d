--@ claim A count that the index can answer alone needs fewer buffers than a Seq Scan even for 90% of the rows. A sum of another column needs far more.
--@ source "Postgres scan-methods benchmark harness"
CREATE TABLE events AS SELECT g % 1000 AS bucket, g AS amount FROM generate_series(1, 50000) g;
CREATE INDEX events_bucket ON events (bucket);
VACUUM ANALYZE events;
SET enable_bitmapscan = off;

--@ measure seq
--@ shows Seq Scan on events
SELECT sum(amount) FROM events WHERE bucket < 900;

SET enable_seqscan = off;
--@ measure counted
--@ shows Index Only Scan using events_bucket
--@ expect counted.heap_fetches = 0
--@ expect counted.buffers < seq.buffers
SELECT count(*) FROM events WHERE bucket < 900;

--@ measure summed
--@ shows Index Scan using events_bucket
--@ expect summed.buffers > 10 * seq.buffers
--@ answer The count takes {counted.buffers} buffers from the index alone, against {seq.buffers} for the Seq Scan. The sum takes {summed.buffers} through the same index.
SELECT sum(amount) FROM events WHERE bucket < 900;
