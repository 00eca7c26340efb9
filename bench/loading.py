"""Times loading CSV and JSON lines on bqemu and on DuckDB, and checks that they agree."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb
from compare import THREADS, Rows, agree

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


def load_bqemu(binary: str, file: Path) -> tuple[float, Rows]:
    """The whole command's time, but for that of the check."""
    flags = ["run", f"--threads={THREADS}", "--format=api", f"--load=d.t={file}", "-e", CHECK]
    start = time.perf_counter()
    answer = json.loads(subprocess.check_output([binary, *flags]))
    seconds = time.perf_counter() - start - answer["elapsedMicros"] / 1e6
    return seconds, [[cell["v"] for cell in answer["rows"][0]["f"]]]


def load_duckdb(file: Path) -> tuple[float, Rows]:
    with duckdb.connect(config={"threads": THREADS}) as connection:
        connection.execute("CREATE SCHEMA d; SET TimeZone = 'UTC'")
        start = time.perf_counter()
        connection.execute(f"CREATE TABLE d.t AS FROM '{file}'")
        seconds = time.perf_counter() - start
        return seconds, [list(row) for row in connection.execute(CHECK).fetchall()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bqemu", required=True, type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--bytes", type=int, default=10**9, help="about how large each file is")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print("\n| format | MB | bqemu (ms) | DuckDB (ms) | ratio |\n| --- | --: | --: | --: | --: |")
    for kind in BYTES_PER_ROW:
        with tempfile.TemporaryDirectory() as folder:
            file = make_file(arguments.bqemu, Path(folder), kind, arguments.bytes)
            runs = [
                (load_bqemu(arguments.bqemu, file), load_duckdb(file))
                for _ in range(arguments.runs)
            ]
            ours, theirs = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
            times = f"{ours * 1e3:.0f} | {theirs * 1e3:.0f} | {theirs / ours:.1f}"
            print(f"| {kind} | {file.stat().st_size / 1e6:.0f} | {times} |", flush=True)
            if not agree(runs[0][0][1], runs[0][1][1]):
                print(f"DIFFERENT ANSWERS: {runs[0][0][1]} and {runs[0][1][1]}")
                return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
