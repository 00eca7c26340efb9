CREATE OR REPLACE TABLE shop.events PARTITION BY day AS
SELECT event.* FROM (
  SELECT ARRAY_AGG(e ORDER BY amount DESC LIMIT 1)[OFFSET(0)] AS event
  FROM shop.events AS e GROUP BY day, id);
