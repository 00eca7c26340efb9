import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


def example(page, language):
    text = (HERE.parents[1] / "docs" / page).read_text()
    return re.search(f"^```{language}\n(.*?)^```", text, re.M | re.S)[1]


def against(url, language):
    return example("server.md", language).replace("http://127.0.0.1:9050", url)


def test_the_database_in_process():
    names = {}
    exec(example("python.md", "python"), names)
    assert names["result"].rows == [{"id": 2}]


def test_the_python_client(url):
    names = {}
    exec(against(url, "python"), names)
    assert [row.n for row in names["client"].query("SELECT 7 AS n")] == [7]


def test_the_node_client(url):
    use = "bigquery.query('SELECT 7 AS n').then(([rows]) => process.stdout.write(`${rows[0].n}`));"
    command = ["node", "-e", against(url, "js") + use]
    assert subprocess.check_output(command, cwd=HERE, timeout=60) == b"7"
