"""--load, LOAD DATA, EXPORT DATA and external tables."""

import gzip

from support import CommandTest

ALL = ("-e", "SELECT * FROM t ORDER BY 1")


def load_data(uri, options="", target="t"):
    return f"LOAD DATA INTO {target} FROM FILES (format = 'CSV', uris = ['{uri}'] {options})"


class LoadTest(CommandTest):
    def test_loads_go_in_command_line_order(self):
        self.write("a.csv", "id\n1\n")
        rows = self.rows(
            *("-e", "CREATE TABLE t (id INT64, note STRING, made INT64 DEFAULT 7)"),
            *("--load", "d.t=a.csv", "-e", "UPDATE t SET id = 2 WHERE TRUE"),
            *("--load", "t=a.csv", *ALL),
        )
        self.assertEqual(rows, [{"id": n, "note": None, "made": 7} for n in (1, 2)])

    def test_a_schema_beside_the_file_makes_the_table(self):
        self.write("a.schema.json", '[{"name": "id", "type": "STRING", "mode": "REQUIRED"}]')
        self.write("a.csv.gz", gzip.compress(b"id\n1\n"))
        rows = self.rows("--load", "fresh.t=a.csv.gz", "-e", "FROM fresh.t")
        self.assertEqual(rows, [{"id": "1"}])

    def test_options_settle_what_is_ambiguous(self):
        self.write("a.csv", "note;day;n\nGrüße;03/04/2024;1,234\n".encode("windows-1252"))
        load = ["--load", "t=a.csv"]
        for flag, cause in (
            ("--encoding=windows-1252", "--encoding"),
            ("--date-order=dmy", "--date-order"),
            ("--decimal-mark=comma", "--decimal-mark"),
        ):
            self.assertIn(cause, self.failure("run", "--dataset=d", *load))
            load.append(flag)
        self.assertEqual(
            self.rows(*load, *ALL), [{"note": "Grüße", "day": "2024-04-03", "n": 1.234}]
        )

    def test_what_cannot_be_read_says_why(self):
        for name, status, cause in (("a.parquet", 1, "Python"), ("a.xlsx", 1, ".csv")):
            self.write(name, "x")
            self.assertIn(cause, self.failure("run", "--load", f"d.t={name}", status=status))
        self.failure("run", "--load", "d.t=missing.csv", status=2)
        self.failure("run", "--load", "a.xlsx", status=2)


class DataDirectoryTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("data/bucket/2024/a.csv", "id,day\n1,2024-06-14\n")
        self.write("data/bucket/2024/b.csv", "id,day\n2,2024-06-15\n")
        self.write("secret.csv", "word\n1\n")

    def sql(self, script):
        return self.rows("--data-dir=data", "-e", script)

    def refusal(self, script, *flags):
        return self.failure("run", "--dataset=d", *flags, "-e", script)

    def test_load_data_reads_a_bucket_as_a_folder(self):
        script = load_data("gs://bucket/*.csv", target="t PARTITION BY day")
        rows = self.sql(script + "; SELECT partition_id FROM d.INFORMATION_SCHEMA.PARTITIONS")
        self.assertEqual([row["partition_id"] for row in rows], ["20240614", "20240615"])

    def test_load_data_overwrites_one_partition(self):
        create = """CREATE TABLE t (id INT64, day DATE) PARTITION BY day;
                    INSERT t VALUES (8, '2024-06-14'), (9, '2024-06-15');"""
        target = "t OVERWRITE PARTITIONS (day = DATE '2024-06-15')"
        good, bad = (
            load_data(f"bucket/2024/{name}.csv", ", skip_leading_rows = 1", target) for name in "ba"
        )
        rows = self.sql(f"{create} {good}; SELECT id FROM t ORDER BY id")
        self.assertEqual(rows, [{"id": 2}, {"id": 8}])
        self.assertIn("different partitions", self.refusal(create + bad, "--data-dir=data"))

    def test_load_data_is_as_strict_as_bigquery(self):
        script = load_data("bucket/2024/a.csv", target="t (id INT64, day DATE)")
        self.assertIn('line 1, column "id"', self.refusal(script, "--data-dir=data"))

    def test_load_data_takes_only_its_marker_for_null(self):
        self.write("data/n.csv", "NULL\n")
        script = load_data("n.csv", target="t (id INT64)")
        self.assertIn("not a valid INT64", self.refusal(script, "--data-dir=data"))
        script = load_data("n.csv", ", null_marker = 'NULL'", "t (id INT64)")
        self.assertEqual(self.sql(script + "; FROM t"), [{"id": None}])

    def test_an_external_table_sees_what_is_exported_later(self):
        rows = self.sql("""
            CREATE EXTERNAL TABLE t OPTIONS (format = 'CSV', uris = ['gs://bucket/2024/*']);
            EXPORT DATA OPTIONS (uri = 'gs://bucket/2024/c*.csv.gz', format = 'CSV', header = TRUE,
                                 compression = 'GZIP') AS SELECT 4 AS id, DATE '2024-06-16' AS day;
            SELECT SUM(id) AS total FROM t""")
        self.assertEqual(rows, [{"total": 7}])

    def test_exported_json_has_integers_as_strings_and_is_not_overwritten(self):
        export = "EXPORT DATA OPTIONS (uri = 'x*.json', format = 'JSON') AS SELECT [1] AS v"
        self.sql(export)
        self.assertEqual((self.folder / "data/x000000000000.json").read_text(), '{"v":["1"]}\n')
        self.assertIn("overwrite", self.refusal(export, "--data-dir=data"))

    def test_sql_reaches_no_other_file(self):
        (self.folder / "data/link").symlink_to(self.folder)
        (self.folder / "data/link.csv").symlink_to(self.folder / "secret.csv")
        self.assertIn("Access Denied", self.refusal(load_data("secret.csv")))
        paths = (
            "../",
            f"{self.folder}/",
            "link/",
            "gs://../",
            "none/../link/",
            f"file://{self.folder}/",
        )
        for script in (
            *(load_data(path + name) for path in paths for name in ("secret.csv", "s*")),
            load_data("link.csv"),
            load_data("link*"),
            *(
                f"EXPORT DATA OPTIONS (uri = '{path}*', format = 'CSV') AS SELECT 1"
                for path in paths
            ),
        ):
            self.assertIn("Access Denied", self.refusal(script, "--data-dir=data"), script)
