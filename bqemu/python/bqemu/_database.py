import datetime as dt
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from bqemu import _arrow, _native
from bqemu._native import Service
from bqemu._result import Result
from bqemu._values import common_type, field_types, fit_rows, to_json, to_json_lines

if TYPE_CHECKING:
    from google.cloud import bigquery


class _Runner:
    _native: _native.Database | _native.Session

    def run(
        self,
        sql: str,
        params: Mapping[str, Any] | Sequence[Any] = (),
        *,
        dry_run: bool = False,
        maximum_bytes_billed: int | None = None,
    ) -> Result:
        """Runs a script as one BigQuery job. `params` are the values of @name, or of each ?."""
        named = params.items() if isinstance(params, Mapping) else (("", each) for each in params)
        encoded = [(name, common_type([value], "INT64"), to_json(value)) for name, value in named]
        return Result(self._native.run(sql, encoded, dry_run, maximum_bytes_billed))


class Session(_Runner):
    """Keeps variables, temporary tables and a transaction from one `run` to the next."""

    def __init__(self, database: "Database") -> None:
        self._native = _native.Session(database._native)


class Database(_Runner):
    """Datasets, tables and routines, in memory. Any number of threads may use one.

    The arguments are those of the command: docs/cli.md. `memory_limit` is in bytes.
    """

    _native: _native.Database

    def __init__(
        self,
        *,
        project: str = "bqemu",
        dataset: str = "",
        now: dt.datetime | str | None = None,
        seed: int | None = None,
        threads: int = 0,
        memory_limit: int = 0,
        timeout: float | None = None,
        shuffle_seed: int | None = None,
        data_dir: str | os.PathLike[str] = "",
    ) -> None:
        if min(seed or 0, threads, memory_limit, shuffle_seed or 0) < 0:
            raise ValueError("seed, threads, memory_limit and shuffle_seed cannot be negative")
        self.project = project
        clock = now.isoformat() if isinstance(now, dt.date) else now
        limits = (threads, memory_limit, timeout)
        options = _native.Options(
            project, dataset, clock, seed, *limits, shuffle_seed, os.fspath(data_dir)
        )
        self._native = _native.Database(options)

    def fork(self) -> "Database":
        """An independent copy, which takes microseconds for any amount of data."""
        fork = Database.__new__(Database)
        fork.project = self.project
        fork._native = self._native.fork()
        return fork

    def session(self) -> Session:
        return Session(self)

    def table(self, name: str) -> Result:
        """All rows of a table or a view."""
        return Result(self._native.table(name))

    def load(
        self,
        table: str,
        data: str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Any,
        *,
        encoding: str = "",
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal_mark: Literal[".", ","] | None = None,
        header_row: int | None = None,
    ) -> int:
        """Appends rows to a table, which is created if need be, and returns how many.

        `data` is the path of a file, dicts, a pandas DataFrame, or anything with an Arrow stream.
        The other arguments are for files.
        """
        if isinstance(data, str | os.PathLike):
            if date_order not in ("dmy", "mdy", None):
                raise ValueError(f'date_order must be "dmy" or "mdy", not {date_order!r}')
            day_first = date_order == "dmy" if date_order else None
            path = os.fsencode(data)
            return self._native.load_file(
                table, path, encoding, day_first, decimal_mark, header_row
            )
        if (stream := _arrow.stream_of(data)) is not None:
            return self._native.load_arrow(table, stream)
        rows = list(data)
        if not all(isinstance(row, Mapping) for row in rows):
            raise TypeError("Each row must be a dict of its columns' values")
        schema = ""
        if types := self._native.column_types(table):
            rows = fit_rows(rows, types)
        else:
            types = field_types(rows)
            schema = json.dumps([{"name": name, "type": kind} for name, kind in types.items()])
        return self._native.load_rows(table, to_json_lines(rows), schema)

    @cached_property
    def _service(self) -> Service:
        return Service(self._native, self.project)

    def client(self, **arguments: Any) -> "bigquery.Client":
        """Google's own client, wired to this database in process. It opens no connection."""
        from bqemu._client import LocalClient

        return LocalClient(self._service, **{"project": self.project, **arguments})

    @contextmanager
    def serve(self, port: int = 0) -> Iterator[str]:
        """Serves the REST API on loopback, for other processes, and gives its URL."""
        server = _native.HttpServer(Service(self._native, self.project), "127.0.0.1", port)
        try:
            yield server.url()
        finally:
            del server
