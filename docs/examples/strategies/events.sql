-- {DAYS} days of events up to today. A retried load has repeated a tenth of today's.
CREATE TABLE shop.events PARTITION BY day AS
SELECT day, UNIX_DATE(day) * 100000 + n AS id, MOD(n * 7919, 1000) AS amount
FROM UNNEST(GENERATE_DATE_ARRAY(CURRENT_DATE() - {DAYS} + 1, CURRENT_DATE())) AS day,
     UNNEST(GENERATE_ARRAY(1, 100000)) AS n
WHERE day < CURRENT_DATE() OR n <= 90000;

INSERT shop.events SELECT * FROM shop.events WHERE day = CURRENT_DATE() AND MOD(id, 9) = 0;
