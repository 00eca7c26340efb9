CREATE SCHEMA staging;
CREATE SCHEMA shop;

-- Each change to an order arrives here, perhaps more than once.
CREATE TABLE staging.order_events (
  received TIMESTAMP NOT NULL,
  order_id INT64 NOT NULL,
  day DATE,
  status STRING,
  customer STRUCT<id INT64, country STRING>,
  lines ARRAY<STRUCT<sku STRING, quantity INT64, price NUMERIC>>
)
PARTITION BY day;

CREATE TABLE shop.orders (
  day DATE,
  order_id INT64 NOT NULL,
  status STRING,
  country STRING,
  total NUMERIC,
  loaded TIMESTAMP
)
PARTITION BY day
OPTIONS (require_partition_filter = TRUE);
