"""The Python package's own interface."""

import datetime as dt
import os
import signal
import subprocess
import threading
import time
import urllib.request
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import COMMANDS

import bqemu

MOMENT = dt.datetime(1969, 6, 15, 1, 2, 3, 456789, dt.timezone.utc)
ROW = {
    "n": -(2**63),
    "x": float("inf"),
    "b": True,
    "s": "NULL",
    "y": b"\0\xff",
    "m": Decimal("1.5"),
    "g": Decimal("1e-30"),
    "day": MOMENT.date(),
    "time": MOMENT.time(),
    "civil": MOMENT.replace(tzinfo=None),
    "moment": MOMENT,
    "nested": [{"a`b": 1, "tags": ["x"]}],
}


@pytest.fixture
def db(bqemu_db):
    return bqemu_db


def test_the_articles_run(articles):
    for scripts in articles:
        database = bqemu.Database(project="test-project")
        assert all(database.run(script).statistics.statement_type for script in scripts)


def test_parameters_come_back_as_they_went(db):
    params = {**ROW, "span": bqemu.Interval(1, -2, 3), "days": bqemu.Range(MOMENT.date(), None)}
    result = db.run("SELECT " + ", ".join(f"@{name} AS `{name}`" for name in params), params)
    assert result.rows == [params]
    typed = [bqemu.Typed("ARRAY<DATE>", []), bqemu.Typed("JSON", {"a": [None]}), None]
    result = db.run("SELECT ?, ?, ?", typed)
    assert result.tuples() == [([], {"a": [None]}, None)]
    assert list(result.schema.values()) == ["ARRAY<DATE>", "JSON", "INT64"]


def test_dicts_arrow_pandas_and_parquet_load_alike(db, tmp_path):
    row = {**ROW, "nested": [{"a": 1, "tags": ["x"]}]}
    empty = {name: [] if name == "nested" else None for name in row}
    assert db.load("t", [row, {}]) == 2
    result = db.table("t")
    assert result.rows == [row, empty]
    table = result.to_arrow()
    table.validate(full=True)
    assert table.to_pylist() == [row, empty]
    pq.write_table(table, tmp_path / "t.parquet")
    for name, data in (
        ("a", table),
        ("p", tmp_path / "t.parquet"),
        ("r", result),
        ("f", result.to_pandas()),
    ):
        db.load(name, data)
        assert db.table(name).rows == [row, empty], name
    command = [COMMANDS["python"], "run", "--format=csv", f"--load=d.t={tmp_path}/t.parquet"]
    assert subprocess.check_output([*command, "-e", "SELECT COUNT(n) AS c FROM d.t"]) == b"c\n1\n"


def test_an_array_that_rows_share_reaches_arrow_in_each(db):
    result = db.run("SELECT a FROM (SELECT [1, 2] AS a), UNNEST([1, 2, 3])")
    assert result.to_arrow().to_pylist() == [{"a": [1, 2]}] * 3


def test_arrow_layouts(db):
    table = pa.table(
        {
            "small": pa.array([0, 1, 255], pa.uint8()),
            "coded": pa.array(["x", "a", None]).dictionary_encode(),
            "view": pa.array(["x", "longer than twelve bytes", "b"], pa.string_view()),
            "large": pa.array([[0], [1, 2], []], pa.large_list(pa.int32())),
            "cents": pa.array([0, Decimal("-1.25"), None], pa.decimal128(5, 2)),
            "nanos": pa.array([0, -1000, None], pa.timestamp("ns", "Europe/Oslo")),
        }
    ).slice(1)
    db.load("t", table)
    assert db.table("t").rows == table.to_pylist()


def test_a_frame_takes_the_tables_types_without_loss(db):
    db.run("CREATE TABLE t (n INT64, day DATE, other STRING)")
    db.load("t", pd.DataFrame({"N": [1, None], "day": ["2024-06-15", None]}))
    assert db.table("t").tuples() == [(1, dt.date(2024, 6, 15), None), (None, None, None)]
    with pytest.raises(bqemu.Error, match="1.5 is not a valid INT64"):
        db.load("t", pd.DataFrame({"n": [1.5]}))


def test_errors_have_their_place(db):
    with pytest.raises(bqemu.Error) as caught:
        db.run("SELECT 1;\nASSERT 1 + 1 = 3")
    error = caught.value
    assert (error.reason, error.line, error.column) == ("invalidQuery", 2, 1)
    assert str(error).endswith("left:  2\nright: 3")


def test_forks_and_sessions(db):
    db.run("CREATE TABLE t AS SELECT 1 AS n")
    session = db.fork().session()
    session.run("DECLARE k INT64 DEFAULT 5; UPDATE t SET n = k WHERE TRUE")
    assert (session.run("SELECT n + k FROM t").scalar(), db.run("FROM t").scalar()) == (10, 1)


@pytest.mark.parametrize("through_client", [False, True])
def test_ctrl_c_stops_a_script_while_other_threads_run(db, through_client):
    def interrupt():
        time.sleep(0.1)
        os.kill(os.getpid(), signal.SIGINT)

    run = db.client().query_and_wait if through_client else db.run
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        run("LOOP END LOOP")
    assert db.run("SELECT 1").scalar() == 1


def test_assert_rows(db, bqemu_client):
    sql = "SELECT n, n / 3 AS x, [STRUCT(INTERVAL n DAY AS i)] AS s FROM UNNEST([1, 2]) AS n"
    for rows in (db.run(sql), bqemu_client.query(sql), bqemu_client.query_and_wait(sql)):
        bqemu.assert_rows(rows, [{"x": 0.667, "n": 2}, {"x": 0.333, "n": 1}], tolerance=0.001)
    with pytest.raises(AssertionError, match=r"\*3 -> 2\*"):
        bqemu.assert_rows(db.run(sql), [{"n": 1}, {"n": 3}])


def test_the_client_fixture_shares_the_database_and_opens_no_connection(
    db, bqemu_client, monkeypatch
):
    monkeypatch.setattr("socket.socket", None)
    monkeypatch.setattr("google.cloud.bigquery_storage.BigQueryReadClient", None)
    bqemu_client.load_table_from_dataframe(pd.DataFrame({"n": range(1000)}), "test.t").result()
    assert db.run("SELECT COUNT(*) FROM t").scalar() == 1000
    assert len(bqemu_client.query("FROM test.t").to_dataframe()) == 1000


def test_serve(db):
    with db.serve() as url:
        assert b'"test"' in urllib.request.urlopen(f"{url}/projects/bqemu/datasets").read()
    with pytest.raises(OSError):
        urllib.request.urlopen(url)


def test_values_from_pandas_and_numpy_keep_their_meaning():
    db = bqemu.Database(dataset="d")
    db.run("CREATE TABLE t (s STRING, at_time DATETIME, n INT64)")
    db.load("t", [{"s": float("nan"), "at_time": pd.NaT, "n": pd.NA}])
    assert db.table("t").tuples() == [(None, None, None)]
    with pytest.raises(TypeError, match="cannot take bytes"):
        db.load("t", [{"s": b"abc"}])
    moment = pd.Timestamp("2020-01-01").as_unit("ns").to_datetime64()
    assert db.run("SELECT ?", [moment]).scalar() == dt.datetime(2020, 1, 1)


def test_assert_rows_takes_plain_lists():
    rows = list(bqemu.Database().client().query("SELECT 1 AS a, 2 AS ts").result())
    bqemu.assert_rows(rows, [{"a": 1, "ts": 0}], ignore_columns="ts")
    bqemu.assert_rows([], [])
    with pytest.raises(AssertionError, match="missing"):
        bqemu.assert_rows([], [{"a": 1}])


def test_a_reset_acts_on_the_database_that_is_served():
    db = bqemu.Database(dataset="d")
    with db.serve() as url:
        db.run("CREATE TABLE t (n INT64)")
        urllib.request.urlopen(url + "/bqemu/reset", data=b"").close()
        db.run("CREATE TABLE t (s STRING)")
        table = urllib.request.urlopen(url + "/projects/bqemu/datasets/d/tables/t").read()
    assert b"STRING" in table
