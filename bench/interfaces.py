"""Times some large workloads through each way of calling bqemu."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from processes import Connection, measure_command, resolved, serve
from suites import THREADS, TODAY, Suite, bqemu_flags

import bqemu

SUITES = [
    Suite("article"),
    Suite("dml", "MERGE by key"),
    Suite("warehouse", "^(1|18) "),
    Suite("events", "JSON properties"),
]
RUNS = 20


def mean_seconds(run: Callable[[str], object], script: str) -> float:
    start = time.perf_counter()
    for _ in range(RUNS):
        run(script)
    return (time.perf_counter() - start) / RUNS


def by_command(binary: str, script: str) -> tuple[float, float]:
    """The time that the library reports, and that of the whole command less its setup."""
    command = [binary, "run", "--format=api", *bqemu_flags(), "setup.sql", *["-e", script] * RUNS]
    start = time.perf_counter()
    output = subprocess.check_output(command)
    whole = time.perf_counter() - start
    inside = [0.0, 0.0]
    for line in map(json.loads, output.splitlines()):
        inside[line["script"] > 0] += line["elapsedMicros"] / 1e6
    return inside[1] / RUNS, (whole - inside[0]) / RUNS


def by_test_runner(binary: str, script: str) -> float:
    """The time of one test, while others run beside it."""
    tests = [{"name": f"run {run}", "sql": script} for run in range(RUNS)]
    Path("one_test.yaml").write_text(json.dumps({"setup": ["setup.sql"], "tests": tests}))
    measure_command(binary, "test", *bqemu_flags(), "--junit=times.xml", "one_test.yaml", poll=0.02)
    cases = ElementTree.parse("times.xml").iter("testcase")
    return statistics.median(float(case.attrib["time"]) for case in cases)


def measure(binary: str, suite: Suite) -> Iterator[tuple[str, list[float]]]:
    setup = suite.setup("bqemu", suite.size())
    Path("setup.sql").write_text(setup)
    database = bqemu.Database(dataset="bench", threads=THREADS, now=TODAY)
    database.run(setup)
    with serve(binary, *bqemu_flags(), "setup.sql") as (_, port):
        for workload in suite.workloads("bqemu", suite.size()):
            script = ";\n".join(filter(None, [workload.before, workload.sql]))
            seconds = [
                *by_command(binary, script),
                by_test_runner(binary, script),
                mean_seconds(Connection(port).query, script),
                mean_seconds(lambda sql: database.run(sql).rows, script),
            ]
            yield workload.name, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bqemu", required=True, type=resolved)
    binary = parser.parse_args().bqemu
    print("\n| workload | library | `bqemu run` | `bqemu test` | REST | Python |")
    print("| --- |" + " --: |" * 5)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for suite in SUITES:
            for name, seconds in measure(binary, suite):
                print(f"| {name} |", *(f"{each * 1e3:.0f} |" for each in seconds), flush=True)


if __name__ == "__main__":
    main()
