"""google-cloud-bigquery and pandas-gbq against a server."""

import datetime as dt
import io
from decimal import Decimal

import pandas as pd
import pandas_gbq
import pytest
from conftest import connect, reset
from google.api_core import exceptions
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery
from google.cloud.bigquery import QueryJobConfig as Query
from google.cloud.bigquery import SchemaField

MOMENT = dt.datetime(2024, 6, 15, 1, 2, 3, 456789, dt.timezone.utc)
DAYS = """CREATE TABLE d.t PARTITION BY day AS
          SELECT DATE '2024-06-14' + DIV(n, 10) AS day, n FROM UNNEST(GENERATE_ARRAY(0, 19)) AS n"""


def values(rows):
    return [tuple(row.values()) for row in rows]


def run(client, sql, **config):
    return values(client.query(sql, Query(**config)).result())


def test_the_articles_run(urls, articles):
    for scripts in articles:
        client = connect(urls["binary"])
        for script in scripts:
            job = client.query(script)
            assert len(list(job.result())) == (job.result().total_rows or 0)


@pytest.mark.parametrize("method", ["query", "query_and_wait"])
def test_parameters_of_every_type_come_back(client, method):
    scalars = {
        "INT64": 2**63 - 1,
        "FLOAT64": float("-inf"),
        "BOOL": True,
        "STRING": "NULL",
        "BYTES": b"\0\xff",
        "NUMERIC": Decimal("1.000000001"),
        "BIGNUMERIC": Decimal("1e-30"),
        "DATE": MOMENT.date(),
        "TIME": MOMENT.time(),
        "DATETIME": MOMENT.replace(tzinfo=None),
        "TIMESTAMP": MOMENT,
    }
    parameters = [bigquery.ScalarQueryParameter(None, *item) for item in scalars.items()]
    row = bigquery.StructQueryParameter(
        None, bigquery.ScalarQueryParameter("at", "TIMESTAMP", MOMENT)
    )
    parameters += [
        bigquery.ScalarQueryParameter(None, "DATE", None),
        bigquery.ArrayQueryParameter(None, "INT64", []),
        bigquery.ArrayQueryParameter(None, "STRUCT", [row]),
        bigquery.RangeQueryParameter("DATE", start="2024-06-15"),
    ]
    job = getattr(client, method)(
        "SELECT ?" + ", ?" * 14, job_config=Query(query_parameters=parameters)
    )
    others = (None, [], [{"at": MOMENT}], {"start": MOMENT.date(), "end": None})
    assert values(job) == [(*scalars.values(), *others)]


def test_pages_statistics_and_the_table_of_results(client):
    created = client.query(DAYS)
    assert (created.ddl_operation_performed, created.ddl_target_table.table_id) == ("CREATE", "t")
    job = client.query("SELECT n FROM d.t WHERE day = '2024-06-15' ORDER BY n")
    assert [len(list(page)) for page in job.result(page_size=4).pages] == [4, 4, 2]
    assert values(client.get_job(job).result(start_index=8)) == [(18,), (19,)]
    assert values(client.list_rows(job.destination, max_results=1)) == [(10,)]
    assert (job.total_bytes_processed, job.total_bytes_billed) == (160, 10 << 20)
    assert [table.table_id for table in job.referenced_tables] == ["t"]
    update = client.get_job(client.query("UPDATE d.t SET n = 0 WHERE n < 3").job_id)
    assert (update.state, update.num_dml_affected_rows, update.dml_stats[2]) == ("DONE", 3, 3)


def test_dry_runs_and_cost_limits(client):
    run(client, DAYS)
    dry = client.query("SELECT n FROM d.t", Query(dry_run=True))
    assert (dry.total_bytes_processed, dry.schema) == (160, [SchemaField("n", "INTEGER")])
    with pytest.raises(exceptions.GoogleAPICallError, match="limit for bytes billed"):
        run(client, "SELECT n FROM d.t", maximum_bytes_billed=1)


@pytest.mark.parametrize(
    ("sql", "error"),
    [
        ("SELEC", exceptions.BadRequest),
        ("FROM d.none", exceptions.NotFound),
        ("CREATE SCHEMA d", exceptions.Conflict),
        ("SELECT ST_GEOGPOINT(1, 2)", exceptions.GoogleAPICallError),
    ],
)
def test_errors_are_not_retried(client, sql, error):
    for send in (client.query_and_wait, lambda text: client.query(text).result()):
        with pytest.raises(error):
            send(sql)
    assert len(list(client.list_jobs())) == 2


def test_destinations(client):
    run(client, DAYS)
    day = "SELECT DATE '2024-06-15' AS day, 7 AS n"
    table = "test-project.d.t"
    with pytest.raises(exceptions.Conflict):
        run(client, day, destination=table)
    run(client, day, destination=table + "$20240615", write_disposition="WRITE_TRUNCATE")
    more = {"write_disposition": "WRITE_APPEND", "schema_update_options": ["ALLOW_FIELD_ADDITION"]}
    run(client, day + ", 'x' AS note", destination=table, **more)
    assert values(client.list_rows(client.get_table(table + "$20240615"), max_results=0)) == []
    assert run(client, "SELECT COUNT(*), COUNT(note) FROM d.t") == [(12, 1)]
    client.delete_table(table + "$20240614")
    assert client.get_table(table).num_rows == 2
    with pytest.raises(exceptions.BadRequest, match="scripts"):
        run(client, "SELECT 1; SELECT 2", destination=table)


def test_a_script_has_child_jobs(client):
    script = client.query("DECLARE n INT64 DEFAULT 1; SELECT n; SELECT n + 1")
    assert (values(script), script.num_child_jobs, script.statement_type) == ([(2,)], 2, "SCRIPT")
    children = list(client.list_jobs(parent_job=script))
    assert [values(child.result()) for child in children] == [[(2,)], [(1,)]]
    assert children[1].script_statistics.stack_frames[0].text == "SELECT n"


def test_sessions_and_conflicting_transactions(client):
    run(client, DAYS)

    def begin():
        job = client.query("BEGIN TRANSACTION; DELETE d.t WHERE n = 1", Query(create_session=True))
        session = bigquery.ConnectionProperty("session_id", job.session_info.session_id)
        return lambda sql: run(client, sql, connection_properties=[session])

    first, second = begin(), begin()
    assert (first("SELECT COUNT(*) FROM d.t"), client.get_table("d.t").num_rows) == ([(19,)], 20)
    first("COMMIT TRANSACTION")
    with pytest.raises(exceptions.BadRequest, match="aborted due to concurrent update"):
        second("COMMIT TRANSACTION")
    first("CALL BQ.ABORT_SESSION()")
    with pytest.raises(exceptions.BadRequest, match="no longer available"):
        first("SELECT 1")


def test_a_job_can_be_cancelled(client):
    job = client.query("LOOP END LOOP")
    assert job.state == "RUNNING"
    job.cancel()
    with pytest.raises(exceptions.GoogleAPICallError, match="cancelled"):
        job.result()


def test_datasets(client):
    dataset = bigquery.Dataset("test-project.e")
    dataset.labels, dataset.location = {"a": "1", "b": "2"}, "EU"
    dataset.default_table_expiration_ms = 7_200_000
    stale = dataset = client.create_dataset(dataset)
    client.create_dataset("e", exists_ok=True)
    dataset.labels = {"a": None, "c": "3"}
    dataset.access_entries = [bigquery.AccessEntry("READER", "specialGroup", "projectReaders")]
    dataset = client.update_dataset(dataset, ["labels", "access_entries"])
    assert (dataset.labels, dataset.location) == ({"b": "2", "c": "3"}, "EU")
    assert (dataset.default_table_expiration_ms, len(dataset.access_entries)) == (7_200_000, 1)
    with pytest.raises(exceptions.PreconditionFailed):
        client.update_dataset(stale, ["labels"])
    assert [each.dataset_id for each in client.list_datasets(page_size=1)] == ["d", "e"]
    assert [each.dataset_id for each in client.list_datasets(filter="labels.c:3")] == ["e"]
    assert [project.project_id for project in client.list_projects()] == ["test-project"]
    assert client.create_table(
        bigquery.Table("test-project.e.t", [SchemaField("a", "DATE")])
    ).expires
    with pytest.raises(exceptions.BadRequest, match="still in use"):
        client.delete_dataset("e")
    client.delete_dataset("e", delete_contents=True)


def test_tables_and_views(client):
    schema = [
        SchemaField("at", "TIMESTAMP", "REQUIRED", description="when"),
        SchemaField("price", "NUMERIC", precision=5, scale=2, default_value_expression="1.5"),
        SchemaField("lines", "RECORD", "REPEATED", fields=[SchemaField("sku", "STRING")]),
    ]
    table = bigquery.Table("test-project.d.t", schema)
    table.time_partitioning = bigquery.TimePartitioning("MONTH", "at")
    table.clustering_fields = ["price"]
    table = client.create_table(table)
    assert (table.schema, table.time_partitioning.type_) == (schema, "MONTH")
    run(client, "INSERT d.t (`at`) VALUES (CURRENT_TIMESTAMP())")
    table = client.get_table(table)
    table.schema, table.description = [*schema, SchemaField("note", "STRING")], "more"
    table = client.update_table(table, ["schema", "description"])
    assert (table.num_rows, table.description, table.clustering_fields) == (1, "more", ["price"])
    table.schema = schema
    with pytest.raises(exceptions.BadRequest, match="missing in new schema"):
        client.update_table(table, ["schema"])

    view = bigquery.Table("test-project.d.v")
    view.view_query = "SELECT price, note FROM d.t;"
    client.create_table(view)
    assert run(client, "FROM d.v") == [(Decimal("1.5"), None)]
    assert [each.table_type for each in client.list_tables("d")] == ["TABLE", "VIEW"]


def test_a_table_may_have_no_columns_yet(client):
    client.create_table("d.t")
    client.load_table_from_json(
        [{"n": 1}], "d.t", job_config=bigquery.LoadJobConfig(autodetect=True)
    ).result()
    assert run(client, "FROM d.t") == [(1,)]


def test_routines(client):
    number = bigquery.StandardSqlDataType(bigquery.StandardSqlTypeNames.INT64)
    argument = bigquery.RoutineArgument(name="x", data_type=number)
    routine = bigquery.Routine(
        "test-project.d.f", type_="SCALAR_FUNCTION", body="x + 1", arguments=[argument]
    )
    routine = client.create_routine(routine)
    routine.body = "x * 10"
    client.update_routine(routine, ["body"])
    assert run(client, "SELECT d.f(2)") == [(20,)]
    run(client, "CREATE PROCEDURE d.p(OUT x ARRAY<INT64>) BEGIN END")
    assert client.get_routine("d.p").arguments[0].data_type.array_element_type == number
    client.delete_routine("d.f")
    assert [each.routine_id for each in client.list_routines("d")] == ["p"]


def test_streamed_rows(client):
    run(client, "CREATE TABLE d.t (id INT64 NOT NULL, ts TIMESTAMP, j JSON, n INT64 DEFAULT 5)")
    table = client.get_table("d.t")
    assert (
        client.insert_rows(table, [{"id": 1, "ts": MOMENT, "j": {"a": [1]}}, {"id": 2, "n": 6}])
        == []
    )
    rows = [{"id": 3}, {"id": 4, "other": 1}, {"id": "x"}]
    errors = [error["errors"][0] for error in client.insert_rows_json(table, rows)]
    wanted = [("stopped", ""), ("invalid", "other"), ("invalid", "id")]
    assert [(error["reason"], error["location"]) for error in errors] == wanted
    assert (
        len(
            client.insert_rows_json(table, rows, skip_invalid_rows=True, ignore_unknown_values=True)
        )
        == 1
    )
    rows = run(client, "FROM d.t |> ORDER BY id")
    assert rows[:2] == [(1, MOMENT, {"a": [1]}, 5), (2, None, None, 6)] and len(rows) == 4
    assert sorted(values(client.list_rows(table, selected_fields=table.schema[:1])))[0] == (1,)


@pytest.mark.parametrize("is_sized", [True, False], ids=["multipart", "resumable"])
def test_uploads(client, is_sized):
    def load(content, **config):
        size = len(content) if is_sized else None
        config = bigquery.LoadJobConfig(**config)
        return client.load_table_from_file(
            io.BytesIO(content), "d.t", size=size, job_config=config
        ).result()

    job = load(b"id,name\r\n1,a\r\n2,b\r\n", autodetect=True)
    assert (job.output_rows, job.output_bytes, job.input_file_bytes) == (2, 22, 19)
    load(b"3;c", field_delimiter=";", write_disposition="WRITE_TRUNCATE")
    load(b"")
    with pytest.raises(exceptions.BadRequest, match='line 2, column "id"'):
        load(b'{"id": 4}\n{"id": "x"}', source_format="NEWLINE_DELIMITED_JSON")
    assert run(client, "SELECT id, name FROM d.t") == [(3, "c")]


def test_an_upload_in_several_chunks(client, monkeypatch):
    monkeypatch.setattr(bigquery.client, "_DEFAULT_CHUNKSIZE", 256 << 10)
    config = bigquery.LoadJobConfig(schema=[SchemaField("n", "INT64")])
    job = client.load_table_from_file(io.BytesIO(b"123\n" * (1 << 17)), "d.t", job_config=config)
    assert job.result().output_rows == 1 << 17


def test_loads_from_a_bucket_and_copies(client, data_dir):
    (data_dir / "bucket").mkdir(exist_ok=True)
    (data_dir / "bucket/a.csv").write_text("n\n1\n")
    client.load_table_from_uri(
        "gs://bucket/*", "d.a", job_config=bigquery.LoadJobConfig(autodetect=True)
    ).result()
    client.copy_table("d.a", "d.b").result()
    with pytest.raises(exceptions.Conflict):
        client.copy_table("d.a", "d.b").result()
    client.copy_table(
        ["d.a", "d.b"], "d.b", job_config=bigquery.CopyJobConfig(write_disposition="WRITE_APPEND")
    ).result()
    client.copy_table(
        "d.b", "d.s", job_config=bigquery.CopyJobConfig(operation_type="SNAPSHOT")
    ).result()
    snapshot = client.get_table("d.s")
    assert (snapshot.table_type, snapshot.num_rows) == ("SNAPSHOT", 3)


def frame():
    return pd.DataFrame({"n": [1, 2], "x": [0.5, None], "s": ["é", None], "ts": [MOMENT, MOMENT]})


def test_data_frames(parquet_client):
    nested = frame().assign(day=MOMENT.date(), tags=[["a"], []], price=Decimal("1.25"))
    for _ in range(2):
        parquet_client.load_table_from_dataframe(nested, "d.t").result()
    job = parquet_client.query("SELECT * FROM d.t ORDER BY n")
    back = job.to_dataframe(create_bqstorage_client=False)
    assert len(back) == 4
    assert [*back.iloc[0]] == [*nested.iloc[0]]


def test_the_plain_binary_says_what_reads_parquet(client):
    with pytest.raises(exceptions.GoogleAPICallError, match="Python package"):
        client.load_table_from_dataframe(frame(), "d.t").result()


def test_pandas_gbq(urls, monkeypatch):
    # It makes clients of its own, even when it is given one.
    monkeypatch.setenv("BIGQUERY_EMULATOR_HOST", reset(urls["python"]))
    wiring = {"credentials": AnonymousCredentials(), "project_id": "test-project"}
    for if_exists, api in (
        ("fail", "load_parquet"),
        ("replace", "load_parquet"),
        ("append", "load_csv"),
    ):
        pandas_gbq.to_gbq(
            frame(), "fresh.t", if_exists=if_exists, api_method=api, progress_bar=False, **wiring
        )
    back = pandas_gbq.read_gbq("SELECT * FROM fresh.t ORDER BY n", progress_bar_type=None, **wiring)
    assert (list(back.n), back.ts[0], back.s[0]) == ([1, 1, 2, 2], MOMENT, "é")


def test_a_partition_stays_a_partition(client):
    run(client, DAYS)
    partition = client.get_table("d.t$20240614")
    assert (partition.num_rows, len(list(client.list_rows("d.t$20240614")))) == (10, 10)
    assert client.list_partitions("d.t") == ["20240614", "20240615"]
    client.delete_table(partition)
    assert client.get_table("d.t").num_rows == 10


def test_a_copy_keeps_ingestion_times(client):
    run(client, "CREATE TABLE d.a (n INT64) PARTITION BY _PARTITIONDATE")
    client.load_table_from_json([{"n": 1}], "d.a$20240101").result()
    for _ in range(2):
        append = bigquery.CopyJobConfig(write_disposition="WRITE_APPEND")
        client.copy_table("d.a", "d.b", job_config=append).result()
    assert run(client, "SELECT _PARTITIONDATE AS day FROM d.b") == [(dt.date(2024, 1, 1),)] * 2


def test_whole_milliseconds(client):
    assert run(client, "SELECT TIME '01:02:03.5'") == [(dt.time(1, 2, 3, 500000),)]


def test_a_list_may_change_between_pages(client):
    run(client, "".join(f"CREATE TABLE d.t{n} (n INT64);" for n in range(5)))
    for table in client.list_tables("d", page_size=2):
        client.delete_table(table)
    assert list(client.list_tables("d")) == []


def test_a_view_keeps_its_columns_descriptions(client):
    run(client, f"{DAYS}; CREATE VIEW d.v AS SELECT n FROM d.t; DROP TABLE d.t")
    view = client.get_table("d.v")
    view.schema = [SchemaField("n", "INT64", description="a number")]
    view = client.update_table(view, ["schema"])
    view.description = "STILL_UNSPECIFIED"
    view = client.update_table(view, ["description"])
    assert (view.description, view.schema[0].description) == ("STILL_UNSPECIFIED", "a number")


def test_autodetect_skips_the_header_of_an_append(client):
    for _ in range(2):
        config = bigquery.LoadJobConfig(autodetect=True)
        client.load_table_from_file(io.BytesIO(b"a,b\n1,2\n"), "d.t", job_config=config).result()
    assert run(client, "SELECT * FROM d.t") == [(1, 2)] * 2


def test_failures_expressions_and_transactions_are_child_jobs_too(client):
    run(client, DAYS)
    script = client.query("""DECLARE n INT64 DEFAULT (SELECT MAX(n) FROM d.t);
                             BEGIN TRANSACTION; SELECT @@script.job_id; SELECT 1 / 0""")
    with pytest.raises(exceptions.BadRequest):
        script.result()
    failed, query, begin, expression = client.list_jobs(parent_job=script)
    assert "division by zero" in failed.error_result["message"]
    assert values(query.result()) == [(script.job_id,)]
    assert query.transaction_info == begin.transaction_info is not None
    assert expression.script_statistics.evaluation_kind == "EXPRESSION"
    assert client.get_job(script.job_id).total_bytes_processed == 160


def test_a_load_into_a_session(client):
    first = client.query("SELECT 1", Query(create_session=True))
    session = [bigquery.ConnectionProperty("session_id", first.session_info.session_id)]
    config = bigquery.LoadJobConfig(connection_properties=session, autodetect=True)
    client.load_table_from_json([{"n": 7}], "_SESSION.x", job_config=config).result()
    assert run(client, "SELECT n FROM x", connection_properties=session) == [(7,)]
