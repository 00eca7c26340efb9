DECLARE changed INT64;
CALL shop.load_orders(@run_date, changed);
