import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BQEMU = Path(os.environ["BQEMU_BUILD"]) / "bin" / "bqemu"
ROOT = Path(__file__).resolve().parents[2]


def run(*arguments, stdin=b""):
    done = subprocess.run([BQEMU, "run", *arguments], input=stdin, capture_output=True, check=False)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


class RunTest(unittest.TestCase):
    def file(self, content):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "script.sql"
        path.write_bytes(content)
        return path

    def test_scripts_run_in_command_line_order(self):
        insert = self.file(b"INSERT t VALUES (2)")
        arguments = [
            "-e",
            "CREATE TABLE t AS SELECT 1 AS v",
            insert,
            "-",
            "-e",
            "SELECT SUM(v) AS s FROM t",
        ]
        status, out, _ = run(
            "--dataset=d", "--format=csv", *arguments, stdin=b"UPDATE t SET v = v * 10 WHERE TRUE"
        )
        self.assertEqual((status, out.split()), (0, ["s", "30"]))

    def test_many_rows_are_printed_in_order(self):
        query = (
            "--threads=3",
            "-e",
            "FROM UNNEST(GENERATE_ARRAY(1, 300000)) AS n |> SELECT n |> ORDER BY n",
        )
        numbers = range(1, 300001)
        self.assertTrue(run("--format=csv", *query)[1].split() == ["n", *map(str, numbers)])
        self.assertTrue(json.loads(run("--format=json", *query)[1]) == [{"n": n} for n in numbers])

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        script = b"-- note\nSELECT '''a\nb''' AS s;\n"
        saved = b"\xef\xbb\xbf" + script.replace(b"\n", b"\r\n")
        for content in (script, saved):
            self.assertEqual(
                json.loads(run("--format=ndjson", self.file(content))[1]), {"s": "a\nb"}
            )

    def test_an_error_shows_its_place(self):
        path = self.file(b"SELECT 1;\nSELECT totl FROM (SELECT 1 AS total)")
        status, _, err = run(path)
        self.assertEqual(status, 1)
        first, source, caret = err.splitlines()[:3]
        self.assertIn(f"{path}:2:8", first)
        self.assertIn("Did you mean total?", first)
        self.assertEqual(caret.index("^"), source.index("totl"))

    def test_an_error_in_a_procedure_shows_the_stack(self):
        _, _, err = run(
            "--dataset=d",
            "-e",
            "CREATE PROCEDURE d.p() BEGIN SELECT 1 / 0; END",
            "-e",
            "CALL d.p()",
        )
        self.assertIn("division by zero", err)
        self.assertRegex(err, r"At bqemu\.d\.p\[1:7\]")

    def test_bad_usage(self):
        for arguments in (
            ["--format=xml", "-e", "SELECT 1"],
            ["missing.sql"],
            ["--param", "x:INT64:a", "-e", "SELECT 1"],
        ):
            self.assertEqual(run(*arguments)[0], 2, arguments)

    def test_definitions_and_parameters(self):
        sql = "SELECT {N} + ${N} + {{ N }} AS n, @s AS s"
        _, out, _ = run("--format=json", "--define", "N=2", "--param", "s::it's: text", "-e", sql)
        self.assertEqual(json.loads(out), [{"n": 6, "s": "it's: text"}])

    def test_csv_text_cannot_become_a_formula(self):
        sql = "SELECT '=1+1' AS s, -1 AS n"
        self.assertEqual(run("--format=csv", "-e", sql)[1].split()[1], '"\'=1+1",-1')
        self.assertEqual(run("--format=csv", "--verbatim-csv", "-e", sql)[1].split()[1], "=1+1,-1")

    def test_the_api_format(self):
        status, out, _ = run(
            "--format=api",
            "--now=1970-01-01 00:00:01",
            "-e",
            "SELECT CURRENT_TIMESTAMP() AS t",
            "-e",
            "SELEC",
        )
        rows, error = map(json.loads, out.splitlines())
        self.assertEqual((status, rows["rows"]), (1, [{"f": [{"v": "1000000"}]}]))
        self.assertEqual((error["script"], error["error"]["reason"]), (1, "invalidQuery"))

    def test_the_seed_is_fresh_unless_given(self):
        self.assertNotEqual(run("-e", "SELECT RAND()"), run("-e", "SELECT RAND()"))
        self.assertEqual(
            run("--seed=4", "-e", "SELECT RAND()"), run("--seed=4", "-e", "SELECT RAND()")
        )

    def test_the_examples_run(self):
        done = subprocess.run(
            [ROOT / "docs/examples/demo.sh", BQEMU], capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)
