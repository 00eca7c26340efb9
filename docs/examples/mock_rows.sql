-- Fills a table with made-up rows, knowing nothing of it but its name.
DECLARE cells ARRAY<STRING> DEFAULT [];
DECLARE types ARRAY<STRING>;

CREATE TABLE demo.parcels (tracking STRING, sent DATE, grams INT64, fragile BOOL);

SET types = ARRAY(
  SELECT data_type FROM demo.INFORMATION_SCHEMA.COLUMNS
  WHERE table_name = 'parcels' ORDER BY ordinal_position);

WHILE ARRAY_LENGTH(cells) < ARRAY_LENGTH(types) DO
  SET cells = cells || [CASE types[ARRAY_LENGTH(cells)]
    WHEN 'STRING' THEN 'LEFT(GENERATE_UUID(), 8)'
    WHEN 'DATE' THEN 'CURRENT_DATE() - CAST(RAND() * 30 AS INT64)'
    WHEN 'INT64' THEN 'CAST(RAND() * 5000 AS INT64)'
    ELSE 'RAND() < 0.5'
  END];
END WHILE;

EXECUTE IMMEDIATE FORMAT(
  'INSERT demo.parcels SELECT %s FROM UNNEST(GENERATE_ARRAY(1, @count))', ARRAY_TO_STRING(cells, ', '))
USING 5 AS count;

SELECT * FROM demo.parcels;
