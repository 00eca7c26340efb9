"""Python's values, as the SQL types and the JSON that the engine reads."""

import base64
import datetime as dt
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any


@dataclass(frozen=True)
class Interval:
    months: int = 0
    days: int = 0
    microseconds: int = 0


@dataclass(frozen=True)
class Range:
    """From `start` up to but not including `end`. None is unbounded."""

    start: dt.date | None
    end: dt.date | None


@dataclass(frozen=True)
class Typed:
    """A parameter whose value does not show its type, as in Typed("ARRAY<DATE>", [])."""

    type: str
    value: Any


_NUMBERS = ["INT64", "NUMERIC", "BIGNUMERIC", "FLOAT64"]
_SCALARS: list[tuple[type | tuple[type, ...], str]] = [
    (bool, "BOOL"),
    (int, "INT64"),
    (float, "FLOAT64"),
    (str, "STRING"),
    ((bytes, bytearray), "BYTES"),
    (dt.date, "DATE"),
    (dt.time, "TIME"),
    ((Interval, dt.timedelta), "INTERVAL"),
]


def quote(name: str) -> str:
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def _native_value(value: Any) -> Any:
    """The scalars and arrays of NumPy and pandas as Python's."""
    if type(value).__name__ in ("NaTType", "NAType"):
        return None
    if not hasattr(value, "tolist"):
        return value
    # Nanoseconds would come out as integers.
    if (dtype := str(getattr(value, "dtype", ""))).endswith("64[ns]"):
        value = value.astype(dtype.replace("[ns]", "[us]"))
    return value.tolist()


def _scalar_type(value: Any) -> str:
    if isinstance(value, dt.datetime):
        return "DATETIME" if value.utcoffset() is None else "TIMESTAMP"
    if isinstance(value, Decimal):
        exponent = value.as_tuple().exponent
        fits = isinstance(exponent, int) and exponent >= -9 and value.adjusted() < 29
        return "NUMERIC" if fits else "BIGNUMERIC"
    if isinstance(value, Range):
        return f"RANGE<{common_type([value.start, value.end], 'DATE')}>"
    for kind, name in _SCALARS:
        if isinstance(value, kind):
            return name
    raise TypeError(f"BigQuery has no type for a {type(value).__name__}")


def field_types(rows: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: common_type((row.get(name) for row in rows), "STRING") for name in names}


def common_type(values: Iterable[Any], otherwise: str) -> str:
    """The SQL type of all these values, or `otherwise` if none shows one."""
    present = [value for value in map(_native_value, values) if value is not None]
    if not present:
        return otherwise
    if all(isinstance(value, Mapping) for value in present):
        fields = ", ".join(f"{quote(name)} {kind}" for name, kind in field_types(present).items())
        return f"STRUCT<{fields}>"
    if all(isinstance(value, list | tuple) for value in present):
        return f"ARRAY<{common_type((item for value in present for item in value), otherwise)}>"
    types = {value.type if isinstance(value, Typed) else _scalar_type(value) for value in present}
    if types <= set(_NUMBERS):
        return max(types, key=_NUMBERS.index)
    if len(types) > 1:
        raise TypeError(f"These values have no common type: {', '.join(sorted(types))}")
    return types.pop()


def _interval_text(interval: Interval) -> str:
    seconds = Decimal(interval.microseconds).scaleb(-6)
    return f"P{interval.months}M{interval.days}DT{seconds:f}S"


def _fit(value: Any, column: str, kind: str) -> Any:
    # A data frame has NaN for a missing value of any type.
    if isinstance(value, float) and math.isnan(value) and kind != "FLOAT64":
        return None
    if isinstance(value, bytes | bytearray) and kind not in ("BYTES", ""):
        raise TypeError(f"The column {column} is {kind}, and cannot take bytes")
    return value


def fit_rows(rows: Sequence[Mapping[str, Any]], types: Mapping[str, str]) -> list[dict[str, Any]]:
    """Settles what JSON could not tell apart, by the types of the columns."""
    kinds = {name.lower(): kind for name, kind in types.items()}
    return [
        {name: _fit(value, name, kinds.get(str(name).lower(), "")) for name, value in row.items()}
        for row in rows
    ]


def _encode(value: Any) -> Any:
    if (native := _native_value(value)) is not value:
        return native
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, bytes | bytearray):
        return base64.b64encode(value).decode()
    if isinstance(value, dt.timedelta):
        return _interval_text(Interval(microseconds=value // dt.timedelta(microseconds=1)))
    if isinstance(value, Interval):
        return _interval_text(value)
    if isinstance(value, Range):
        start, end = (bound.isoformat() if bound else "NULL" for bound in (value.start, value.end))
        return f"[{start}, {end})"
    if isinstance(value, Typed):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"BigQuery has no type for a {type(value).__name__}")


def _spell_infinities(value: Any) -> Any:
    """JSON has no NaN and no infinity, but a FLOAT64 may be written as a string."""
    if isinstance(value, Typed) and value.type.upper() == "JSON":
        return value
    value = value.value if isinstance(value, Typed) else _native_value(value)
    if isinstance(value, Mapping):
        return {name: _spell_infinities(field) for name, field in value.items()}
    if isinstance(value, list | tuple):
        return [_spell_infinities(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


_ENCODER = json.JSONEncoder(default=_encode, allow_nan=False)


def to_json(value: Any) -> str:
    try:
        return _ENCODER.encode(value)
    except ValueError:
        return _ENCODER.encode(_spell_infinities(value))


def to_json_lines(rows: Iterable[Mapping[str, Any]]) -> str:
    """A row a line, so that the line in a message is the row's number."""
    return "".join(to_json(row) + "\n" for row in rows)
