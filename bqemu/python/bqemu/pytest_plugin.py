"""Fixtures for pytest, and its collection of bqemu's *_test.yaml files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from bqemu import Database, Error, _native

if TYPE_CHECKING:
    from google.cloud import bigquery


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("bqemu_project", "the project of the bqemu fixtures", default="bqemu")
    parser.addini("bqemu_dataset", "their default dataset", default="test")
    parser.addini("bqemu_now", "a TIMESTAMP at which their clock stands still", default="")
    parser.addini("bqemu_setup", "scripts that make their tables, run once", type="paths")
    parser.addoption(
        "--bqemu-shuffle",
        type=int,
        default=0,
        metavar="N",
        help="run each test in a *_test.yaml N more times with its rows permuted",
    )


@pytest.fixture(scope="session")
def bqemu_template(pytestconfig: pytest.Config) -> Database:
    """What each test's database starts as. Override it to set one up in Python."""
    database = Database(
        project=pytestconfig.getini("bqemu_project"),
        dataset=pytestconfig.getini("bqemu_dataset"),
        now=pytestconfig.getini("bqemu_now") or None,
        seed=0,
    )
    for script in pytestconfig.getini("bqemu_setup"):
        database.run(script.read_text(encoding="utf-8"))
    return database


@pytest.fixture
def bqemu_db(bqemu_template: Database) -> Database:
    """A database of this test's own."""
    return bqemu_template.fork()


@pytest.fixture
def bqemu_client(bqemu_db: Database) -> "bigquery.Client":
    """Google's client, wired to bqemu_db."""
    return bqemu_db.client()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "YamlFile | None":
    if not file_path.name.endswith(("_test.yaml", "_test.yml")):
        return None
    # Other tools name their files so too.
    if not re.search(
        rb"""(?m)^(\xef\xbb\xbf)?["']?(tests|setup)["']?\s*:""", file_path.read_bytes()
    ):
        return None
    return YamlFile.from_parent(parent, path=file_path)


class YamlFile(pytest.File):
    def collect(self) -> Iterator["YamlTest"]:
        try:
            file = _native.TestFile(str(self.path))
        except Error as error:
            raise self.CollectError(str(error)) from None
        for index, (name, line) in enumerate(file.tests()):
            yield YamlTest.from_parent(self, name=name, file=file, index=index, line=line)


class YamlTest(pytest.Item):
    def __init__(self, *, file: _native.TestFile, index: int, line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._file = file
        self._index = index
        self._line = line

    def runtest(self) -> None:
        if failure := self._file.run(self._index, self.config.getoption("bqemu_shuffle")):
            pytest.fail(failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name
