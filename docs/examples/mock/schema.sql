CREATE TABLE shop.customers (id INT64, PRIMARY KEY (id) NOT ENFORCED) AS
SELECT * FROM UNNEST(GENERATE_ARRAY(101, 150));

CREATE TABLE shop.orders (
  order_id INT64 NOT NULL PRIMARY KEY NOT ENFORCED,
  customer_id INT64 REFERENCES shop.customers (id) NOT ENFORCED,
  day DATE,
  email STRING,
  status STRING(10),
  quantity INT64,
  price NUMERIC(6, 2),
  total NUMERIC,
  tags ARRAY<STRING>
)
PARTITION BY day;
