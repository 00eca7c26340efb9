"""Each example in the manual is run here, or is quoted from a file that another test runs."""

import re
import shlex
import shutil
import subprocess

from support import BQEMU, EXAMPLES, CommandTest

ROOT = EXAMPLES.parents[1]
FOLDERS = {"compare.md": "strategies", "deduplication.md": "strategies", "mock.md": "mock"}
SHOP = {
    "schema.sql": "CREATE TABLE orders (id INT64, day DATE); CREATE TABLE staging LIKE orders",
    "orders.csv": "id,day\n1,2024-06-15\n",
    "exports/orders-1.csv": "id,day\n2,2024-06-16\n",
    "report.sql": "ASSERT (SELECT COUNT(*) FROM shop.orders) = 1",
}


def examples(*languages):
    found = [
        (page.name, text)
        for page in [ROOT / "README.md", *sorted(EXAMPLES.parent.glob("*.md"))]
        for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S)
        if language in languages
    ]
    assert found
    return found


def example(page, language, containing=""):
    return next(text for name, text in examples(language) if name == page and containing in text)


def is_excerpt(text, file):
    remaining = (line.strip() for line in file.read_text().splitlines())
    return all(line.strip() in remaining for line in text.splitlines() if line.strip())


class ManualTest(CommandTest):
    def setUp(self):
        super().setUp()
        for name, content in SHOP.items():
            self.write(name, content)

    def test_commands_succeed(self):
        for page, text in examples("sh"):
            program, *arguments = shlex.split(text.replace("\\\n", ""))
            if not program.endswith("bqemu") or "[OPTIONS]" in arguments:
                continue
            with self.subTest(page=page, command=text):
                self.setUp()
                if page in FOLDERS:
                    shutil.copytree(EXAMPLES / FOLDERS[page], self.folder, dirs_exist_ok=True)
                if arguments[0] == "serve":
                    self.assertIn("listening at http://127.0.0.1:", self.first_line(*arguments))
                elif page == "mock.md":
                    self.assertEqual(self.output(*arguments), example(page, "text"))
                else:
                    self.output(*arguments)

    def first_line(self, *arguments):
        command = [BQEMU, *arguments, "--port=0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=self.folder) as server:
            line = server.stdout.readline().decode()
            server.terminate()
        return line

    def test_sql_does_what_it_says(self):
        load = """INSERT staging VALUES (1, '2024-06-15');
            BEGIN DECLARE n INT64; CALL shop.load('2024-06-15', n); ASSERT n = 1; END"""
        for page, text in examples("sql"):
            then = load if page == "scripting.md" else "-- nothing"
            scripts = ("schema.sql", "-e", text, "-e", then, "report.sql")
            self.output("run", "--dataset=shop", "--data-dir=.", *scripts)

    def test_files_are_quoted_as_they_are(self):
        sources = [ROOT / "bqemu/functions/math/reals.cc", ROOT / "tests/sql/queries/joins.test"]
        sources += [file for file in EXAMPLES.rglob("*") if file.suffix in (".cc", ".yaml", ".py")]
        quotations = [text for _, text in examples("cpp", "yaml")]
        quotations += [example("contributing.md", "text"), example("python.md", "python", "def ")]
        for text in quotations:
            self.assertTrue(any(is_excerpt(text, file) for file in sources), text)

    def test_an_error_looks_as_shown(self):
        self.write("load.sql", "\nSELECT totl FROM orders")
        setup = ("--dataset=shop", "-e", "CREATE TABLE orders (total INT64)")
        self.assertEqual(self.failure("run", *setup, "load.sql"), example("cli.md", "text"))

    def test_a_failed_test_looks_as_shown(self):
        shutil.copytree(EXAMPLES / "incremental_load", self.folder, dirs_exist_ok=True)
        tests = (self.folder / "orders_test.yaml").read_text()
        self.write("orders_test.yaml", tests.replace("total: 10}", "total: 11}"))
        self.assertIn(example("testing.md", "text"), self.failure("test", "orders_test.yaml"))
