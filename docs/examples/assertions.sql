-- Guards both ends of a table's build, and shows what a broken rule does.
CREATE TABLE demo.payments AS
SELECT * FROM UNNEST([
  STRUCT('tea' AS item, NUMERIC '3.20' AS price), ('tea', 3.40), ('cake', 4.75)]);

ASSERT NOT EXISTS (SELECT 1 FROM demo.payments WHERE price <= 0) AS 'Prices are positive';

CREATE TABLE demo.takings AS SELECT item, SUM(price) AS total FROM demo.payments GROUP BY item;

ASSERT (SELECT SUM(total) FROM demo.takings) = (SELECT SUM(price) FROM demo.payments)
AS 'No money is lost';

BEGIN
  ASSERT (SELECT COUNT(*) FROM demo.takings) > 2 AS 'Expected more than two items';
EXCEPTION WHEN ERROR THEN
  SELECT @@error.message AS caught;
END;
