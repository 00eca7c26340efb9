"""Times the workloads of bench/workloads on bqemu and on DuckDB, and checks that they agree.

A suite is a TOML file. `sizes` are the values of {rows}, `setup` makes its tables, and each
`workload` has a `name` and the `sql` that is timed; optionally `before`, run untimed ahead of each
timing, and `check`, whose rows are compared in place of those of `sql`. Each SQL entry is one
string for both engines, or a table with `bqemu` and `duckdb`, and perhaps `both` to follow either.
"""

import argparse
import json
import math
import re
import statistics
import subprocess
import sys
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

THREADS = 2
TODAY = "2024-06-15"

Entry = dict[str, Any]
Rows = list[list[Any]]


@dataclass
class Measurement:
    seconds: float
    rows: Rows


def sql_for(engine: str, entry: Entry, key: str, size: int) -> str:
    written = entry.get(key, "")
    text: str = (
        written if isinstance(written, str) else written.get(engine, "") + written.get("both", "")
    )
    return text.replace("{rows}", str(size))


def measure_bqemu(binary: str, suite: Entry, size: int, runs: int) -> list[Measurement]:
    scripts = [sql_for("bqemu", suite, "setup", size)]
    for workload in suite["workload"]:
        scripts += [
            sql_for("bqemu", workload, key, size) for key in ["before", "sql"] * runs + ["check"]
        ]
    command = [
        binary,
        "run",
        "--format=api",
        "--dataset=bench",
        f"--threads={THREADS}",
        "--seed=1",
        f"--now={TODAY}",
    ]
    for script in scripts:
        command += ["-e", script or "-- nothing"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"bqemu failed: {done.stderr}")

    seconds = [0.0] * len(scripts)
    rows: dict[int, Rows] = {}
    for line in map(json.loads, done.stdout.splitlines()):
        seconds[line["script"]] += line["elapsedMicros"] / 1e6
        if "rows" in line:
            rows[line["script"]] = [[cell["v"] for cell in row["f"]] for row in line["rows"]]
    measurements = []
    for first in range(1, len(scripts), 2 * runs + 1):
        check = first + 2 * runs
        answer = rows[check if scripts[check] else check - 1]
        measurements.append(Measurement(statistics.median(seconds[first + 1 : check : 2]), answer))
    return measurements


def measure_duckdb(suite: Entry, size: int, runs: int) -> list[Measurement]:
    connection = duckdb.connect(config={"threads": THREADS})
    connection.execute(sql_for("duckdb", suite, "setup", size))
    measurements = []
    for workload in suite["workload"]:
        before, sql, check = (
            sql_for("duckdb", workload, key, size) for key in ("before", "sql", "check")
        )
        timings = []
        for _ in range(runs):
            if before:
                connection.execute(before)
            start = time.perf_counter()
            rows = connection.execute(sql).fetchall()
            timings.append(time.perf_counter() - start)
        if check:
            rows = connection.execute(check).fetchall()
        measurements.append(Measurement(statistics.median(timings), [list(row) for row in rows]))
    connection.close()
    return measurements


def comparable(cell: Any) -> tuple[str, float]:
    """A number as a float, and anything else as its text."""
    try:
        return "", float(str(cell))
    except ValueError:
        return str(cell).lower(), 0.0


def agree(ours: Rows, theirs: Rows) -> bool:
    a, b = (sorted([comparable(cell) for cell in row] for row in rows) for rows in (ours, theirs))
    return [len(row) for row in a] == [len(row) for row in b] and all(
        x[0] == y[0]
        and (
            x[1] == y[1]
            if x[1].is_integer() and abs(x[1]) < 2**53 and y[1].is_integer()
            else math.isclose(x[1], y[1], rel_tol=1e-9)
        )
        for row_a, row_b in zip(a, b, strict=True)
        for x, y in zip(row_a, row_b, strict=True)
    )


def compare(title: str, binary: str, suite: Entry, size: int, runs: int) -> bool:
    print(f"\n### {title}, {size:,} rows\n")
    print("| workload | bqemu (ms) | DuckDB (ms) | ratio |\n| --- | --: | --: | --: |")
    pairs = zip(
        measure_bqemu(binary, suite, size, runs), measure_duckdb(suite, size, runs), strict=True
    )
    ratios = []
    all_agree = True
    for workload, (ours, theirs) in zip(suite["workload"], pairs, strict=True):
        ratios.append(theirs.seconds / max(ours.seconds, 1e-6))
        digits = 3 if ours.seconds < 1e-3 else 1
        times = " | ".join(f"{each.seconds * 1e3:.{digits}f}" for each in (ours, theirs))
        print(f"| {workload['name']} | {times} | {ratios[-1]:.1f} |")
        if not agree(ours.rows, theirs.rows):
            print(f"DIFFERENT ANSWERS: {ours.rows[:3]} and {theirs.rows[:3]}")
            all_agree = False
    print(f"| **geometric mean** | | | **{statistics.geometric_mean(ratios):.1f}** |", flush=True)
    return all_agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help="names of files in bench/workloads; default: all")
    parser.add_argument("--bqemu", required=True, help="the command to time")
    parser.add_argument("--runs", type=int, default=5, help="timings to take the median of")
    parser.add_argument("--only", default="", help="a regular expression for workloads' names")
    parser.add_argument("--rows", type=int, help="one size, in place of each suite's own")
    arguments = parser.parse_args()

    folder = Path(__file__).parent / "workloads"
    print(f"DuckDB {duckdb.__version__}, {THREADS} threads each, median of {arguments.runs} runs")
    all_agree = True
    for name in arguments.suites or sorted(file.stem for file in folder.glob("*.toml")):
        suite = tomllib.loads((folder / f"{name}.toml").read_text())
        suite["workload"] = [w for w in suite["workload"] if re.search(arguments.only, w["name"])]
        sizes = [arguments.rows] if arguments.rows else suite["sizes"]
        for size in sizes if suite["workload"] else []:
            all_agree &= compare(name, arguments.bqemu, suite, size, arguments.runs)
    return int(not all_agree)


if __name__ == "__main__":
    sys.exit(main())
