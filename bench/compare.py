"""Times the workloads of bench/workloads on bqemu and on DuckDB, and checks that they agree."""

import argparse
import math
import statistics
import sys
from itertools import filterfalse

import duckdb
from engines import (
    Measurement,
    check_agreement,
    measure_bqemu,
    measure_duckdb,
    measure_second_thread,
)
from suites import FOLDER, THREADS, Suite

SMALL = 100
SMALL_RUNS = 15
LARGE_DUCKDB_RUNS = 2  # Each takes minutes. The quicker counts.
THREAD_RUNS = 7


def over(slower: list[Measurement], faster: list[Measurement]) -> list[float]:
    return [a.seconds / b.seconds for a, b in zip(slower, faster, strict=True)]


class Comparison:
    def __init__(self, binary: str, suite: Suite, size: int, runs: int, their_runs: int) -> None:
        self.ours, self.peak = measure_bqemu(binary, suite, size, runs)
        self.theirs = measure_duckdb(suite, size, their_runs)
        self.ratios = over(self.theirs, self.ours)
        self.faults = sum(
            not check_agreement(f"{a.name} at {size:,} rows", a.rows, b.rows)
            for a, b in zip(self.ours, self.theirs, strict=True)
            if a.rows is not None and b.rows is not None
        )


def shown(ratio: float) -> str:
    return "DuckDB runs out of memory" if math.isnan(ratio) else f"{ratio:.1f}"


def print_table(usual: Comparison, ratios: dict[str, list[float]]) -> None:
    print(f"| workload | bqemu (ms) | DuckDB (ms) | {' | '.join(ratios)} |")
    print("| --- |" + " --: |" * (2 + len(ratios)))
    for index, (ours, theirs) in enumerate(zip(usual.ours, usual.theirs, strict=True)):
        digits = 3 if ours.seconds < 1e-3 else 1
        times = " | ".join(f"{each.seconds * 1e3:.{digits}f}" for each in (ours, theirs))
        print(
            f"| {ours.name} | {times} |", *(f"{shown(each[index])} |" for each in ratios.values())
        )
    known = (filterfalse(math.isnan, each) for each in ratios.values())
    means = (f"**{statistics.geometric_mean(each):.1f}** |" for each in known)
    print("| **geometric mean** | | |", *means, flush=True)


def compare(binary: str, suite: Suite, size: int, runs: int, scales: bool) -> int:
    """Returns how many answers differ."""
    usual = Comparison(binary, suite, size, runs, runs)
    small = Comparison(binary, suite, SMALL, SMALL_RUNS, SMALL_RUNS)
    ratios = {"ratio": usual.ratios, f"at {SMALL} rows": small.ratios}
    faults = usual.faults + small.faults
    memory = f"{usual.peak:,.0f} MB"
    if scales:
        large = Comparison(binary, suite, 10 * size, runs, LARGE_DUCKDB_RUNS)
        ratios["at 10x"] = large.ratios
        ratios["time at 10x"] = over(large.ours, usual.ours)
        ratios["two threads"] = measure_second_thread(binary, suite, size, THREAD_RUNS)
        faults += large.faults
        memory += f", and {large.peak:,.0f} MB at 10x"
    print(f"\n### {suite.name}, {size:,} rows; bqemu's peak is {memory}\n")
    print_table(usual, ratios)
    return faults


def compare_threads(binary: str, suite: Suite, size: int) -> None:
    ratios = measure_second_thread(binary, suite, size, THREAD_RUNS)
    mean = statistics.geometric_mean(ratios)
    print(f"{suite.name}, {size:,} rows: two threads are {mean:.2f} times as fast as one", end="")
    print(f" ({min(ratios):.2f} to {max(ratios):.2f})")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help="names of files in bench/workloads; default: all")
    parser.add_argument("--bqemu", required=True, help="the command to time")
    parser.add_argument("--runs", type=int, default=3, help="timings to take the median of")
    parser.add_argument("--only", default="", help="a regular expression for workloads' names")
    parser.add_argument("--rows", type=int, help="a size in place of each suite's own")
    parser.add_argument(
        "--scaling", action="store_true", help="also on one thread, and on ten times the rows"
    )
    parser.add_argument(
        "--two-threads", action="store_true", help="compare only bqemu's one thread with its two"
    )
    arguments = parser.parse_args()

    if not arguments.two_threads:
        print(f"DuckDB {duckdb.__version__}, {THREADS} threads each, median of {arguments.runs}")
    faults = 0
    for name in arguments.suites or sorted(file.stem for file in FOLDER.glob("*.toml")):
        suite = Suite(name, arguments.only)
        size = arguments.rows or suite.size()
        if not suite.workloads("bqemu", size):
            continue
        if arguments.two_threads:
            compare_threads(arguments.bqemu, suite, size)
        else:
            faults += compare(arguments.bqemu, suite, size, arguments.runs, arguments.scaling)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
