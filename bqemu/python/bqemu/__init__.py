"""A local BigQuery scripting emulator."""

from bqemu._database import Database, Session
from bqemu._errors import Error
from bqemu._native import VERSION as __version__
from bqemu._result import Result, Statistics, assert_rows
from bqemu._values import Interval, Range, Typed

__all__ = [
    "Database",
    "Error",
    "Interval",
    "Range",
    "Result",
    "Session",
    "Statistics",
    "Typed",
    "__version__",
    "assert_rows",
]
