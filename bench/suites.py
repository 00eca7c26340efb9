"""Reads the suites of bench/workloads.

A suite is a TOML file. `rows` is the usual value of {rows}, `setup` makes its tables, and each
`workload` has a `name` and the `sql` that is timed; optionally `before`, run untimed ahead of each
timing, and `check`, whose rows are compared in place of those of `sql`. Each SQL entry is one
string for both engines, or a table with `bqemu` and `duckdb`, and perhaps `both` to follow either.
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent / "workloads"
THREADS = 2
TODAY = "2024-06-15"


@dataclass
class Workload:
    name: str
    before: str
    sql: str
    check: str


@dataclass
class Suite:
    name: str
    only: str = ""  # A regular expression for the names of its workloads.

    def _read(self) -> dict[str, Any]:
        return tomllib.loads((FOLDER / f"{self.name}.toml").read_text())

    def size(self) -> int:
        return int(self._read()["rows"])

    def setup(self, engine: str, size: int) -> str:
        return _sql(self._read()["setup"], engine, size)

    def workloads(self, engine: str, size: int) -> list[Workload]:
        return [
            Workload(
                entry["name"],
                *(_sql(entry.get(key, ""), engine, size) for key in ("before", "sql", "check")),
            )
            for entry in self._read()["workload"]
            if re.search(self.only, entry["name"])
        ]


def _sql(written: str | dict[str, str], engine: str, size: int) -> str:
    if not isinstance(written, str):
        written = written.get(engine, "") + written.get("both", "")
    return written.replace("{rows}", str(size))


def bqemu_flags(threads: int = THREADS) -> list[str]:
    return ["--dataset=bench", f"--threads={threads}", "--seed=1", f"--now={TODAY}"]
