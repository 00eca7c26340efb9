"""Google's client, with a transport that calls the engine instead of opening a socket."""

import io
import json
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import requests
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery

from bqemu import _native
from bqemu._values import Interval, Range, to_json_lines

if TYPE_CHECKING:
    from bqemu._database import Database

_HOST = "bqemu.invalid"


class _Adapter(requests.adapters.BaseAdapter):  # type: ignore[misc]
    def __init__(self, service: _native.Service) -> None:
        super().__init__()
        self._service = service

    def send(self, request: requests.PreparedRequest, **_: Any) -> requests.Response:
        if urlsplit(request.url).hostname != _HOST:
            raise RuntimeError(f"This client reaches only bqemu, and not {request.url}")
        headers = {name.lower(): value for name, value in request.headers.items()}
        response = requests.Response()
        response.status_code, answered, body = self._service.handle(
            request.method, request.path_url, {**headers, "host": _HOST}, request.body or b""
        )
        response.headers.update({"content-type": "application/json; charset=UTF-8", **answered})
        response.raw = io.BytesIO(body)
        response.encoding = "utf-8"
        response.url = request.url
        response.request = request
        return response

    def close(self) -> None:
        """There is no connection to close."""


class LocalClient(bigquery.Client):  # type: ignore[misc]
    def __init__(self, service: _native.Service, **arguments: Any) -> None:
        session = requests.Session()
        session.trust_env = False
        session.is_mtls = False
        session.adapters.clear()
        session.mount("", _Adapter(service))
        super().__init__(
            credentials=AnonymousCredentials(),
            _http=session,
            client_options={"api_endpoint": f"http://{_HOST}"},
            **arguments,
        )

    def _ensure_bqstorage_client(self, *_: Any, **__: Any) -> None:
        """The Storage API is gRPC, and would go to Google. Without it, rows come over REST."""

    def close(self) -> None:
        self._http.close()


def _plain(value: Any, field: bigquery.SchemaField) -> Any:
    if value is None or field.field_type == "JSON":
        return value
    if isinstance(value, list):
        return [_plain(item, field) for item in value]
    if field.field_type == "RANGE":
        return Range(value["start"], value["end"])
    if field.field_type == "INTERVAL":
        seconds = (value.hours * 60 + value.minutes) * 60 + value.seconds
        return Interval(
            value.years * 12 + value.months, value.days, seconds * 10**6 + value.microseconds
        )
    if field.fields:
        return {member.name: _plain(value[member.name], member) for member in field.fields}
    return value


def copy_rows(rows: Any, database: "Database", table: str) -> None:
    """Makes a table of a query job's rows, or of a RowIterator's, in their own types."""
    rows = rows.result() if isinstance(rows, bigquery.QueryJob) else rows
    plain = [{field.name: _plain(row[field.name], field) for field in rows.schema} for row in rows]
    schema = json.dumps([field.to_api_repr() for field in rows.schema])
    database._native.load_rows(table, to_json_lines(plain), schema)
