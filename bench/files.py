"""Times loading and printing CSV and JSON lines on bqemu and on DuckDB, and compares the data."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb
from engines import Rows, check_agreement
from processes import resolved
from suites import THREADS

SCHEMA = """CREATE TABLE d.t (id INT64, customer_id INT64, day DATE, placed TIMESTAMP,
  status STRING, email STRING, note STRING, amount FLOAT64, paid BOOL)"""
RULES = """columns:
  note: {choices: ['fragile, keep upright', 'ring twice', 'the "blue" door', leave next door]}
  email: {nulls: 0.1}"""
CHECK = """SELECT COUNT(*), SUM(id), COUNT(email), SUM(LENGTH(note)), SUM(amount), MAX(day),
           SUM(EXTRACT(MINUTE FROM placed)), COUNT(CASE WHEN paid THEN 1 END) FROM d.t"""
BYTES_PER_ROW = {"csv": 104, "ndjson": 186}


def make_file(binary: str, folder: Path, kind: str, size: int) -> Path:
    (folder / "schema.sql").write_text(SCHEMA)
    (folder / "rules.yaml").write_text(RULES)
    flags = ["--dataset=d", "--setup=schema.sql", "--table=t", "--rules=rules.yaml", "--seed=1"]
    output = [f"--rows={size // BYTES_PER_ROW[kind]}", f"--format={kind}", f"--output=t.{kind}"]
    subprocess.run([binary, "mock", *flags, *output], cwd=folder, check=True)
    return folder / f"t.{kind}"


def load(binary: str, file: Path) -> list[str]:
    return [binary, "run", f"--threads={THREADS}", f"--load=d.t={file}"]


def load_bqemu(binary: str, file: Path) -> tuple[float, Rows]:
    """The whole command's time, but for that of the check."""
    start = time.perf_counter()
    answer = json.loads(subprocess.check_output([*load(binary, file), "--format=api", "-e", CHECK]))
    seconds = time.perf_counter() - start - answer["elapsedMicros"] / 1e6
    return seconds, [[cell["v"] for cell in answer["rows"][0]["f"]]]


def print_bqemu(binary: str, file: Path, copy: Path) -> float:
    """From the start of the query, which a line of statistics marks, to the command's end."""
    flags = [f"--format={file.suffix[1:]}", "--stats", "-e", "ASSERT TRUE", "-e", "FROM d.t"]
    command = [*load(binary, file), *flags]
    with (
        copy.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE) as process,
    ):
        assert process.stderr is not None
        process.stderr.readline()
        start = time.perf_counter()
        process.stderr.read()
    return time.perf_counter() - start


def use_duckdb(file: Path, copy: Path | None = None) -> tuple[list[float], Rows]:
    """The times of loading, and of printing if there is a `copy` to make."""
    statements = [f"CREATE TABLE d.t AS FROM '{file}'"]
    if copy:
        statements.append(f"COPY d.t TO '{copy}'")
    seconds = []
    with duckdb.connect(config={"threads": THREADS}) as connection:
        connection.execute("CREATE SCHEMA d; SET TimeZone = 'UTC'")
        for statement in statements:
            start = time.perf_counter()
            connection.execute(statement)
            seconds.append(time.perf_counter() - start)
        return seconds, [list(row) for row in connection.execute(CHECK).fetchall()]


def compare(binary: str, file: Path, runs: int) -> bool:
    copy = file.with_stem("copy")
    ours, theirs = [], []
    for _ in range(runs):
        seconds, their_rows = use_duckdb(file, copy)
        theirs.append(seconds)
        copy.unlink()
        loading, our_rows = load_bqemu(binary, file)
        ours.append([loading, print_bqemu(binary, file, copy)])
    for step, verb in enumerate(["load", "print"]):
        a, b = (statistics.median(run[step] for run in side) * 1e3 for side in (ours, theirs))
        size = file.stat().st_size / 1e6
        print(f"| {verb} {file.suffix[1:]} | {size:.0f} | {a:.0f} | {b:.0f} | {b / a:.1f} |")
    return check_agreement("loading", our_rows, their_rows) and check_agreement(
        "printing", use_duckdb(copy)[1], their_rows
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bqemu", required=True, type=resolved)
    parser.add_argument("--bytes", type=int, default=10**9, help="about how large each file is")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print("\n| workload | MB | bqemu (ms) | DuckDB (ms) | ratio |\n| --- | --: | --: | --: | --: |")
    for kind in BYTES_PER_ROW:
        with tempfile.TemporaryDirectory() as folder:
            file = make_file(arguments.bqemu, Path(folder), kind, arguments.bytes)
            if not compare(arguments.bqemu, file, arguments.runs):
                return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
