import shutil
import textwrap
from xml.etree import ElementTree

from support import EXAMPLES, CommandTest

SETUP = """\
dataset: d
setup:
  - sql: CREATE TABLE t (id INT64, v FLOAT64, s STRING); CREATE VIEW w AS SELECT id FROM d.t
tests:
  - name: one
"""


class TestCommandTest(CommandTest):
    def case(self, body):
        """The body starts on line 6."""
        self.write(
            "a_test.yaml", SETUP + textwrap.indent(textwrap.dedent(body).lstrip("\n"), "    ")
        )

    def test_the_documented_example_passes_and_covers_everything(self):
        out = self.output(
            "test", EXAMPLES / "incremental_load", "--shuffle=10", "--coverage=c.info"
        )
        self.assertIn("4 passed, 0 failed", out)
        self.assertRegex(out, r"100% .*load_orders.sql: 6 of 6 statements, 5 of 5 branches")

    def test_coverage_shows_what_never_ran(self):
        example = EXAMPLES / "incremental_load"
        out = self.output("test", example, "--filter=latest", "--coverage=c.info")
        self.assertIn("see line 3, 4, 7", out)
        lcov = (self.folder / "c.info").read_text().splitlines()
        for line in ("DA:4,0", "DA:7,1", "BRDA:3,3,0,0", "BRDA:7,3,0,0", "BRDA:7,3,2,1"):
            self.assertIn(line, lcov)

    def test_a_diff_marks_the_cells_that_differ(self):
        self.case("""
            given: {t: [{id: 1, v: 1, s: a}, {id: 2, v: 2, s: b}, {id: 2, v: 2, s: b}]}
            expect: {tables: {t: [{id: 1, v: 1, s: x}, {id: 2, v: 2, s: b}]}}
        """)
        out = self.failure("test")
        self.assertRegex(out, r'differs +\| 1 +\| 1.0 +\| \*"x" -> "a"\*')
        self.assertRegex(out, r"\+ unexpected \| 2")
        self.assertNotIn("\x1b", out)

    def test_order_tolerance_and_ignored_columns(self):
        rows = "rows: [{id: 0, v: 2.01}, {id: 0, v: 1}], ignore_columns: [id]"
        for options, status in (
            ("", 1),
            ("tolerance: 0.01", 0),
            ("tolerance: 0.01, ordered: true", 1),
        ):
            self.case(f"""
                sql: SELECT 5 AS id, v FROM UNNEST([1.0, 2]) AS v ORDER BY v
                expect: {{result: {{{rows}, {options}}}}}
            """)
            self.assertEqual(self.call("test")[0], status, options)

    def test_given_replaces_a_view_and_makes_a_table_from_a_schema(self):
        self.case("""
            given:
              w: [{id: 4}]
              other.u: {schema: {n: NUMERIC}, sql: "SELECT @k * {M} AS n"}
            params: {k: 3}
            define: {M: 2}
            sql: SELECT id + n AS total FROM w, other.u
            expect: {result: [{total: 10}]}
        """)
        self.output("test")

    def test_each_expectation_can_fail(self):
        for expectation, message in (
            ("error: boom", "there was none"),
            ("max_bytes_processed: 7", "8 bytes were processed"),
            ("partitions_rewritten: 2", "but 1 were rewritten: d.t"),
            ("variables: {x: 2}", "*2 -> 1*"),
            ("result: []", "not a query"),
            ("tables: {w: []}", "unexpected"),
        ):
            self.case(f"""
                given: {{t: [{{id: 1}}]}}
                sql: DECLARE x INT64 DEFAULT 1; INSERT t (id) SELECT id FROM t
                expect: {{{expectation}}}
            """)
            self.assertIn(message, self.failure("test"))

    def test_what_is_not_implemented_is_no_expected_error(self):
        self.case("sql: SELECT ST_GEOGPOINT(1, 2)\nexpect: {error: .}")
        self.assertIn("does not support", self.failure("test"))

    def test_unknown_names_are_errors_with_their_line(self):
        for body, message in (
            ("sql: SELECT 1\nexpct: {}", 'line 7: unknown key "expct"; Did you mean expect?'),
            ("sql: SELECT 1\ngiven:\n  tt: []", "line 8: Not found: Table"),
            (
                "sql: SELECT 1\ngiven:\n  t:\n  - {id: 1}\n  - {idd: 1}",
                'line 10: no such column: "idd"',
            ),
            ("expect:\n  tables:\n    u: []", "line 8: Not found: Table"),
            ("expect:\n  tables:\n    t:\n    - {x: 1}", 'line 9: no such column: "x"'),
            ("run: missing.sql", "line 6: cannot read missing.sql"),
            ("sql: [", "not valid YAML"),
        ):
            self.case(body)
            self.assertIn(message, self.failure("test"))

    def test_a_failed_assert_shows_both_sides_in_junit_too(self):
        self.write("good_test.sql", "ASSERT 1 = 1")
        self.write("sub/bad_test.sql", "SELECT 1;\nASSERT TRUE AND (SELECT 1 + 1) < LENGTH('<')")
        out = self.failure("test", "--junit=r.xml")
        self.assertRegex(out, r"(?s)sub/bad_test.sql:2:1: error.*left:  2\n *right: 1")
        report = ElementTree.parse(self.folder / "r.xml").getroot()
        self.assertEqual((report.get("tests"), report.get("failures")), ("2", "1"))
        self.assertIn("LENGTH('<')", report.find(".//failure").text)

    def test_shuffling_catches_an_arbitrary_row(self):
        self.case("""
            given: {t: [{id: 1, s: first}, {id: 1, s: second}]}
            sql: SELECT s FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY id) = 1
            expect: {result: [{s: first}]}
        """)
        self.output("test")
        flag = self.failure("test", "--shuffle=20").split("(")[1].split(")")[0]
        self.assertIn('*"first" -> "second"*', self.failure("test", flag))

    def test_update_writes_expected_files(self):
        for name in ("e.csv", "e.jsonl", "e.yaml"):
            self.case(f"""
                sql: SELECT n, [n] AS a, '' AS e, '=1' AS f FROM UNNEST([10, 9]) AS n
                expect: {{result: {{file: out/{name}}}}}
            """)
            self.failure("test")
            self.assertIn("updated", self.output("test", "--update"))
            self.assertNotIn("updated", self.output("test", "--update"))
        self.assertEqual(
            (self.folder / "out/e.csv").read_text(), 'n,a,e,f\n9,[9],"",=1\n10,[10],"",=1\n'
        )

    def test_update_keeps_a_files_columns(self):
        shutil.copytree(EXAMPLES / "incremental_load", self.folder, dirs_exist_ok=True)
        self.write("orders_after.csv", "order_id\n0\n")
        self.output("test", "--update")
        self.assertEqual((self.folder / "orders_after.csv").read_text(), "order_id\n1\n3\n9\n")

    def test_no_tests_is_a_failure_and_a_missing_path_bad_usage(self):
        self.assertIn("no tests", self.failure("test"))
        self.failure("test", "missing", status=2)
        self.failure("test", "--filter=(", status=2)

    def test_update_spares_a_fixture_and_another_tests_file(self):
        self.write("rows.csv", "id\n1\n2\n")
        self.case("""
            given: {t: {file: rows.csv}}
            sql: DELETE t WHERE id = 2
            expect: {tables: {t: {file: rows.csv}}}
        """)
        test = "  - {name: tN, sql: SELECT N AS n, expect: {result: {file: n.csv}}}\n"
        self.write("b_test.yaml", "tests:\n" + test.replace("N", "1") + test.replace("N", "2"))
        self.assertIn("1 passed, 2 failed", self.failure("test", "--update"))
        self.assertEqual((self.folder / "rows.csv").read_text(), "id\n1\n2\n")

    def test_a_script_that_fails_has_a_cost_too(self):
        self.case("""
            given: {t: [{id: 1}]}
            sql: IF (SELECT SUM(id) FROM t) > 0 THEN ASSERT (SELECT MAX(id) FROM t) = 0; END IF
            expect: {error: Assertion, max_bytes_processed: 0}
        """)
        self.assertIn("16 bytes were processed", self.failure("test"))

    def test_a_test_that_checks_nothing_fails(self):
        self.write("empty_test.sql", "-- to do")
        self.case("""
            sql: SELECT 1 AS a, 2 AS b
            expect: {result: {ignore_columns: [a], rows: [{a: 5}]}}
        """)
        self.assertIn("0 passed, 2 failed", self.failure("test"))

    def test_dates_as_parameters_and_a_temporary_table(self):
        self.case("""
            params: {day: 2024-06-15, text: "2024-06-15"}
            sql: CREATE TEMP TABLE x AS SELECT @day + 1 AS day, LENGTH(@text) AS n; SELECT 1
            expect: {tables: {_SESSION.x: [{day: 2024-06-16, n: 10}]}}
        """)
        self.assertIn("1 passed", self.output("test"))

    def test_shuffling_disturbs_a_subquerys_order(self):
        self.case("""
            given: {t: [{s: a}, {s: b}, {s: c}]}
            sql: SELECT STRING_AGG(s) AS s FROM (SELECT s FROM t ORDER BY s)
            expect: {result: [{s: "a,b,c"}]}
        """)
        self.output("test")
        self.assertIn("shuffle seed", self.failure("test", "--shuffle=10"))
