"""Runs a suite on bqemu and on DuckDB."""

import json
import math
import statistics
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import duckdb
from processes import Connection, measure_command, serve
from suites import THREADS, Suite, Workload, bqemu_flags

Rows = list[list[Any]]


@dataclass
class Measurement:
    name: str
    seconds: float
    rows: Rows | None  # None if it ran out of memory, and then it has NaN seconds.


def measure_bqemu(
    binary: str, suite: Suite, size: int, runs: int
) -> tuple[list[Measurement], float]:
    """Also gives the peak memory of the whole suite, in MB."""
    workloads = suite.workloads("bqemu", size)
    scripts = [suite.setup("bqemu", size)]
    for workload in workloads:
        scripts += [workload.before, workload.sql] * runs + [workload.check]
    command = [binary, "run", "--format=api", *bqemu_flags()]
    for script in scripts:
        command += ["-e", script or "-- nothing"]

    seconds = [0.0] * len(scripts)
    rows: dict[int, Rows] = {}
    with tempfile.TemporaryFile("w+") as output:
        _, peak = measure_command(*command, output=output, poll=0.02)
        output.seek(0)
        for line in map(json.loads, output):
            seconds[line["script"]] += line["elapsedMicros"] / 1e6
            if "rows" in line:
                rows[line["script"]] = [[cell["v"] for cell in row["f"]] for row in line["rows"]]
    measurements = []
    for workload, first in zip(workloads, range(1, len(scripts), 2 * runs + 1), strict=True):
        check = first + 2 * runs
        median = statistics.median_low(seconds[first + 1 : check : 2])
        answer = rows[check if workload.check else check - 1]
        measurements.append(Measurement(workload.name, max(median, 1e-6), answer))
    return measurements, peak


def measure_second_thread(binary: str, suite: Suite, size: int, runs: int) -> list[float]:
    """Each workload's time on one thread over its time on two. Two servers take turns at it."""

    def seconds(connection: Connection, workload: Workload) -> float:
        if workload.before:
            connection.query(workload.before)
        start = time.perf_counter()
        connection.query(workload.sql, maxResults=1)
        return time.perf_counter() - start

    with ExitStack() as stack:
        servers = [stack.enter_context(serve(binary, *bqemu_flags(n))) for n in (1, 2)]
        one, two = (Connection(port) for _, port in servers)
        for connection in (one, two):
            connection.query(suite.setup("bqemu", size), timeoutMs=600_000)
        return [
            statistics.median(seconds(one, each) / seconds(two, each) for _ in range(runs))
            for each in suite.workloads("bqemu", size)
        ]


def _time_duckdb(connection: Any, workload: Workload, runs: int) -> Measurement:
    timings = []
    for _ in range(runs):
        if workload.before:
            connection.execute(workload.before)
        start = time.perf_counter()
        rows = connection.execute(workload.sql).fetchall()
        timings.append(time.perf_counter() - start)
    if workload.check:
        rows = connection.execute(workload.check).fetchall()
    return Measurement(workload.name, statistics.median_low(timings), [list(row) for row in rows])


def measure_duckdb(suite: Suite, size: int, runs: int) -> list[Measurement]:
    measurements = []
    with duckdb.connect(config={"threads": THREADS}) as connection:
        connection.execute(suite.setup("duckdb", size))
        for workload in suite.workloads("duckdb", size):
            try:
                measurements.append(_time_duckdb(connection, workload, runs))
            except duckdb.OutOfMemoryException:
                measurements.append(Measurement(workload.name, math.nan, None))
    return measurements


def _comparable(cell: Any) -> tuple[str, float]:
    """A number as a float, and anything else as its text."""
    try:
        return "", float(str(cell))
    except ValueError:
        return str(cell).lower(), 0.0


def check_agreement(name: str, ours: Rows, theirs: Rows) -> bool:
    a, b = (sorted([_comparable(cell) for cell in row] for row in rows) for rows in (ours, theirs))
    agree = [len(row) for row in a] == [len(row) for row in b] and all(
        x[0] == y[0]
        and (
            x[1] == y[1]
            if x[1].is_integer() and abs(x[1]) < 2**53 and y[1].is_integer()
            else math.isclose(x[1], y[1], rel_tol=1e-9)
        )
        for row_a, row_b in zip(a, b, strict=True)
        for x, y in zip(row_a, row_b, strict=True)
    )
    if not agree:
        print(f"DIFFERENT ANSWERS to {name}: {ours[:3]} and {theirs[:3]}")
    return agree
