setup: [schema.sql, load_orders.sql]
now: 2024-06-15 12:00:00+00
tests:
  - name: keeps the latest event of an order
    given:
      staging.order_events:
        rows:
          - {received: 2024-06-15 08:00:00, order_id: 1, day: 2024-06-15, status: new}
          - received: 2024-06-15 09:00:00
            order_id: 1
            day: 2024-06-15
            status: paid
            customer: {country: NO}
            lines: [{quantity: 2, price: 4.5}, {quantity: 1, price: 1}]
    run: daily.sql
    expect:
      variables: {changed: 1}
      tables:
        shop.orders:
          rows: [{order_id: 1, status: paid, country: NO, total: 10}]

  - name: changes only the day that it loads
    given:
      staging.order_events: {file: events.jsonl}
      shop.orders:
        rows:
          - {day: 2024-06-14, order_id: 9, status: new, total: 20}
          - {day: 2024-06-15, order_id: 1, status: new, total: 5}
          - {day: 2024-06-15, order_id: 2, status: new, total: 7}
    run: daily.sql
    expect:
      partitions_rewritten: [20240615]
      max_bytes_processed: 250
      tables:
        shop.orders: {file: orders_after.csv}

  - name: refuses a day in the future
    params: {run_date: 2024-06-16}
    run: daily.sql
    expect:
      error: 2024-06-16 is in the future

  - name: leaves one row for each order
    given:
      staging.order_events:
        mock:
          rows: 500
          rules:
            duplicates: 0.3
            columns:
              order_id: {unique: true}
              day: {choices: [2024-06-15]}
              status: {choices: [new, paid]}
    run:
      - daily.sql
      - sql: SELECT COUNT(*) AS orders FROM shop.orders WHERE day = '2024-06-15'
    expect:
      result: [{orders: 350}]
