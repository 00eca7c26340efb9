CREATE OR REPLACE TABLE shop.events PARTITION BY day AS
SELECT day, id, MAX(amount) AS amount FROM shop.events GROUP BY day, id;
