import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bqemu import _native
from bqemu._values import Interval, Range, to_json_lines

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_HOOKS = {"decimal": Decimal, "json": json.loads, "interval": Interval, "range": Range}


@dataclass(frozen=True)
class Statistics:
    """What a statement did and cost, or the sum for a script."""

    statement_type: str
    bytes_processed: int
    bytes_billed: int
    partitions_read: int
    partitions_rewritten: int
    rows_inserted: int
    rows_updated: int
    rows_deleted: int
    seconds: float


class Result:
    """The rows of a script's last statement, as dicts. It has none unless that was a query."""

    def __init__(self, native: _native.Result) -> None:
        self._native = native

    @cached_property
    def schema(self) -> dict[str, str]:
        """Each column's type, as SQL spells it."""
        return dict(self._native.schema())

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics(**self._native.statistics())

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        names = list(self.schema)
        return [dict(zip(names, row, strict=True)) for row in self.tuples()]

    def tuples(self) -> list[tuple[Any, ...]]:
        return self._native.tuples(_HOOKS)

    def scalar(self) -> Any:
        """The value of the only row and column."""
        if len(self) != 1 or len(self.schema) != 1:
            raise ValueError(f"The result has {len(self)} rows and {len(self.schema)} columns")
        return self.tuples()[0][0]

    def to_arrow(self) -> "pa.Table":
        import pyarrow as pa

        return pa.RecordBatchReader.from_stream(self).read_all()

    def to_pandas(self) -> "pd.DataFrame":
        """With nullable integers and booleans, as Google's client gives."""
        import pandas as pd
        import pyarrow as pa

        nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
        return self.to_arrow().to_pandas(types_mapper=nullable.get)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.arrow_stream()

    def __len__(self) -> int:
        return len(self._native)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __getitem__(self, index: int) -> dict[str, Any]:
        return self.rows[index]

    def __repr__(self) -> str:
        return self._native.text().rstrip("\n") or f"<Result of {self.statistics.statement_type}>"


def assert_rows(
    actual: Any,
    expected: Iterable[Mapping[str, Any]] | str | os.PathLike[str],
    *,
    ordered: bool = False,
    ignore_columns: Sequence[str] = (),
    tolerance: float = 0.0,
) -> None:
    """Fails with a diff unless the rows match, as they do in `bqemu test`.

    `actual` is a Result, rows from Google's client, or anything else that Database.load takes.
    `expected` is dicts or the path of a file, and only the columns that it names are compared.
    """
    __tracebackhide__ = True
    if isinstance(expected, str | os.PathLike):
        name, text = os.fspath(expected), Path(expected).read_bytes()
    else:
        expected = list(expected)
        name, text = "expected.jsonl", to_json_lines(expected).encode()
    ignored = [ignore_columns] if isinstance(ignore_columns, str) else list(ignore_columns)
    if diff := _as_result(actual, expected)._native.diff(name, text, ordered, ignored, tolerance):
        raise AssertionError(diff.rstrip("\n"))


def _as_result(rows: Any, expected: Any) -> Result:
    if isinstance(rows, Result):
        return rows
    from bqemu._database import Database

    database = Database(dataset="d")
    if type(rows).__module__.startswith("google.cloud.bigquery"):
        from bqemu._client import copy_rows

        copy_rows(rows, database, "actual")
    elif isinstance(rows, list | tuple) and not rows:
        # Only the expectation can say what the columns are.
        database.load("actual", expected or [{"nothing": None}])
        database.run("TRUNCATE TABLE actual")
    elif isinstance(rows, list | tuple):
        database.load("actual", [dict(row.items()) for row in rows])
    else:
        database.load("actual", rows)
    return database.table("actual")
