from google.cloud import bigquery

from bqemu import assert_rows


def load_day(client, day):
    """Production code, which knows nothing of bqemu."""
    config = bigquery.QueryJobConfig(
        query_parameters=[bigquery.ScalarQueryParameter("day", "DATE", day)]
    )
    script = "DECLARE changed INT64; CALL shop.load_orders(@day, changed); SELECT changed"
    return next(iter(client.query(script, config).result())).changed


def test_loads_a_new_order(bqemu_db, bqemu_client):
    event = {"received": "2024-06-15 08:00:00", "order_id": 1, "day": "2024-06-15", "status": "new"}
    bqemu_db.load("staging.order_events", [event])
    assert load_day(bqemu_client, "2024-06-15") == 1
    assert_rows(bqemu_db.table("shop.orders"), [{"order_id": 1, "status": "new"}])


def test_starts_empty(bqemu_client):
    assert load_day(bqemu_client, "2024-06-15") == 0
