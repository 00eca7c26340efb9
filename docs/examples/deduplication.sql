-- Two ways to remove repeated rows. Compare the bytes that they process.
CREATE TABLE demo.clicks PARTITION BY day AS
SELECT day, CAST(RAND() * 2000000 AS INT64) AS visitor
FROM UNNEST(GENERATE_DATE_ARRAY('2025-03-01', '2025-03-14')) AS day, UNNEST(GENERATE_ARRAY(1, 500000));

-- Rewrite only the day that was just loaded.
MERGE demo.clicks USING (SELECT DISTINCT * FROM demo.clicks WHERE day = '2025-03-14') ON FALSE
WHEN NOT MATCHED BY SOURCE AND day = '2025-03-14' THEN DELETE
WHEN NOT MATCHED THEN INSERT ROW;

SELECT day, COUNT(*) - COUNT(DISTINCT visitor) AS repeats
FROM demo.clicks WHERE day >= '2025-03-12' GROUP BY day ORDER BY day;

-- Or rebuild the whole table.
CREATE OR REPLACE TABLE demo.clicks PARTITION BY day AS SELECT DISTINCT * FROM demo.clicks;
