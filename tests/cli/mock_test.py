import json

from support import EXAMPLES, CommandTest

EVERYTHING = """
CREATE TABLE d.t (
  a INT64 NOT NULL, b BOOL, f FLOAT64, n NUMERIC(3, 2), g BIGNUMERIC, s STRING(3), y BYTES(2),
  d DATE, t TIME, dt DATETIME, ts TIMESTAMP, i INTERVAL, j JSON, r RANGE<DATE>, `select` STRING,
  nested STRUCT<email STRING NOT NULL, lines ARRAY<STRUCT<price NUMERIC, tags ARRAY<STRING>>>>,
  PRIMARY KEY (b, s) NOT ENFORCED
) PARTITION BY DATE(ts) OPTIONS (partition_expiration_days = 10)"""
FIXED = ("--seed=1", "--now=2024-06-15 12:00:00")


class MockTest(CommandTest):
    def mock(self, schema, rules, *flags):
        self.write("schema.sql", schema)
        self.write("rules.yaml", rules)
        return (
            "mock",
            "--dataset=d",
            "--setup=schema.sql",
            "--table=t",
            "--rules=rules.yaml",
            *FIXED,
            *flags,
        )

    def summary(self, schema, rules, rows, items):
        self.output(*self.mock(schema, rules, f"--rows={rows}", "--output=t.csv"))
        query = f"SELECT {items} FROM t"
        return list(self.rows(*FIXED, "schema.sql", "--load", "t=t.csv", "-e", query)[0].values())

    def test_every_format_and_the_emitted_query_give_the_same_rows(self):
        mock = self.mock(EVERYTHING, "", "--rows=300")
        self.write("t.csv", self.output(*mock))
        self.write("t.jsonl", self.output(*mock, "--format=ndjson"))
        self.write("insert.sql", self.output(*mock, "--format=sql"))
        self.write("query.sql", "INSERT t " + self.output(*mock, "--emit-sql"))
        loads = (["--load=t=t.csv"], ["--load=t=t.jsonl"], ["insert.sql"], ["query.sql"])
        query = ("-e", "SELECT * FROM t ORDER BY b, s")
        first, *others = (self.rows(*FIXED, "schema.sql", *load, *query) for load in loads)
        self.assertEqual(len({(row["b"], row["s"]) for row in first}), 300)
        self.assertEqual(len({row["ts"][:10] for row in first}), 9)
        for other in others:
            self.assertEqual(other, first)

    def test_rules_hold(self):
        rules = """
            duplicates: 0.25
            columns:
              id: {range: [1, 30000], unique: true}
              kind: {choices: {a: 9, b: 1}, nulls: 0.5}
              x: {mean: 50, stddev: 5}
              day: {sequence: {start: 2000-01-01, step: 2}}
              twice: {sql: once * 2}
              once: {sql: id}
        """
        schema = (
            "CREATE TABLE d.t (id INT64, kind STRING, x FLOAT64, day DATE, twice INT64, once INT64)"
        )
        items = """COUNT(DISTINCT id), MAX(id), COUNT(DISTINCT TO_JSON_STRING(t)), MIN(day),
            COUNTIF(twice != 2 * id), COUNT(kind) / 4e4, COUNTIF(kind = 'a') / COUNT(kind),
            AVG(x) / 100, STDDEV(x) / 10, CORR(x, IF(kind IS NULL, 0, 1))"""
        values = self.summary(schema, rules, 40000, items)
        self.assertEqual(values[:5], [30000, 30000, 30000, "2000-01-01", 0])
        for value, wanted in zip(values[5:], (0.5, 0.9, 0.5, 0.5, 0), strict=True):
            self.assertAlmostEqual(value, wanted, delta=0.02)

    def test_foreign_keys_come_from_the_parent_and_may_make_the_primary_key(self):
        schema = """
            CREATE TABLE d.p (k STRING, PRIMARY KEY (k) NOT ENFORCED)
            AS FROM UNNEST(['x', 'y', 'z']);
            CREATE TABLE d.t (a STRING REFERENCES d.p (k) NOT ENFORCED,
                              b STRING REFERENCES d.p (k) NOT ENFORCED,
                              PRIMARY KEY (a, b) NOT ENFORCED)"""
        items = "COUNT(DISTINCT a || b), MIN(a), MAX(b)"
        self.assertEqual(self.summary(schema, "", 9, items), [9, "x", "z"])
        self.assertIn("allow only 9", self.failure(*self.mock(schema, "", "--rows=10")))

    def test_a_rule_that_cannot_hold_is_refused_with_the_reason(self):
        schema = "CREATE TABLE d.t (n INT64 NOT NULL, s STRING(2))"
        for rule, reason in (
            ("n: {range: [1, 100], unique: true}", "300 unique values for n"),
            ("n: {nulls: 0.1}", "line 1: n is NOT NULL"),
            ("n: {range: [5, 1]}", "ends before it starts"),
            ("n: {sql: NULL + 1}", "n cannot be null"),
            ("n: {sql: m}", "Unrecognized name: m"),
            ("s: {choices: [abc]}", "maximum length 2"),
            ("s: {sequence: {}}", "do not fit"),
            ("m: {}", "no such column"),
        ):
            message = self.failure(*self.mock(schema, f"columns: {{{rule}}}", "--rows=300"))
            self.assertIn(reason, message)

    def test_like_keeps_the_profile_and_no_free_text(self):
        lines = [
            f"{n},{'paid' if n % 4 else 'open'},Secret{n % 2},secret note {n},{n % 50}.5"
            for n in range(200)
        ]
        self.write("sample.csv", "\n".join(["id,status,name,remark,price", *lines]))
        like = ("mock", "--table=d.t", "--like=sample.csv", *FIXED)
        out = self.output(*like, "--rows=1000", "--format=ndjson")
        self.assertNotIn(
            "secret",
            (out + self.output(*like, "--emit-rules") + self.output(*like, "--emit-sql")).lower(),
        )
        rows = [json.loads(line) for line in out.splitlines()]
        self.assertEqual(len({row["id"] for row in rows}), 1000)
        self.assertAlmostEqual(sum(row["status"] == "paid" for row in rows), 750, delta=50)
        self.assertTrue(all(0.5 <= row["price"] <= 49.5 for row in rows))

    def test_the_emitted_query_is_not_limited_by_an_arrays_size(self):
        self.write("t.json", '[{"name": "id", "type": "INTEGER"}]')
        sql = self.output("mock", "--schema=t.json", "--table=d.t", "--rows=2500001", "--emit-sql")
        self.assertEqual(
            self.rows("-e", f"SELECT COUNT(DISTINCT id) AS n FROM ({sql})"), [{"n": 2500001}]
        )

    def test_the_documented_example_runs(self):
        files = ("--setup", EXAMPLES / "mock/schema.sql", "--rules", EXAMPLES / "mock/rules.yaml")
        out = self.output("mock", "--dataset=shop", "--table=orders", "--rows=70000", *files)
        self.assertEqual((out.count("\n"), out.count("order_id")), (70001, 1))

    def test_the_name_of_the_output_gives_its_format(self):
        self.write("t.sql", "CREATE TABLE t (a INT64, b INT64)")
        mock = ("mock", "--dataset=d", "--setup=t.sql", "--table=t", "--output")
        self.output(*mock, "t.tsv")
        self.assertTrue((self.folder / "t.tsv").read_text().startswith("a\tb\n"))
        for name in ("t.csv.gz", "t.yaml"):
            self.assertIn(f"cannot write {name}", self.failure(*mock, name, status=2))

    def test_csv_loads_back_as_it_was_drawn(self):
        schema = "CREATE TABLE t (phone STRING, code STRING, n INT64)"
        rules = "columns: {phone: {nulls: 0.5}, code: {length: 5, nulls: 0.5}, n: {nulls: 1}}"
        items = "COUNT(*), COUNTIF(STARTS_WITH(phone, '\\'') OR LENGTH(code) != 5)"
        self.assertEqual(self.summary(schema, rules, 500, items), [500, 0])

    def test_inserts_keep_the_types_of_nulls_and_empty_arrays(self):
        schema = "CREATE TABLE t (a ARRAY<STRUCT<s STRING, q ARRAY<STRING>>>)"
        self.output(*self.mock(schema, "columns: {a.s: {nulls: 0.5}}", "--output=insert.sql"))
        rows = self.rows("schema.sql", "insert.sql", "-e", "SELECT COUNT(*) AS n FROM t")
        self.assertEqual(rows, [{"n": 100}])

    def test_a_key_goes_on_from_the_rows_that_are_there(self):
        schema = "CREATE TABLE t (id INT64 PRIMARY KEY NOT ENFORCED); INSERT t VALUES (3), (7)"
        self.assertEqual(self.summary(schema, "", 50, "COUNT(DISTINCT id)"), [52])

    def test_like_copies_no_private_number(self):
        self.write("sample.csv", "pin,hash\n" + "4821,-7046029254386353131\n9932,5\n" * 3)
        like = ("mock", "--table=d.t", "--like=sample.csv")
        self.assertIn('"pin": {range: [1000, 9999]}', self.output(*like, "--emit-rules"))
        self.output(*like)
