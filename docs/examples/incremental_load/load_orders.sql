CREATE OR REPLACE PROCEDURE shop.load_orders(load_day DATE, OUT changed INT64)
BEGIN
  IF load_day > CURRENT_DATE() THEN
    RAISE USING MESSAGE = FORMAT('%t is in the future', load_day);
  END IF;

  MERGE shop.orders AS o
  USING (
    SELECT day, order_id, status, customer.country,
           (SELECT SUM(quantity * price) FROM UNNEST(lines)) AS total
    FROM staging.order_events
    WHERE day = load_day
    QUALIFY ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY received DESC) = 1
  ) AS e
  ON o.day = load_day AND o.order_id = e.order_id
  WHEN MATCHED AND e.status = 'cancelled' THEN DELETE
  WHEN MATCHED THEN UPDATE SET status = e.status, total = e.total, loaded = CURRENT_TIMESTAMP()
  WHEN NOT MATCHED AND e.status != 'cancelled' THEN
    INSERT VALUES (day, order_id, status, country, total, CURRENT_TIMESTAMP());
  SET changed = @@row_count;
END;
