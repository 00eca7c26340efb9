import json
import os
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

# No client may look for credentials, or for a metadata server.
os.environ.update(NO_GCE_CHECK="true", METADATA_SERVER_DETECTION="none", NO_PROXY="*")

from google.auth.credentials import AnonymousCredentials  # noqa: E402
from google.cloud import bigquery  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = {
    "binary": Path(os.environ["BQEMU_BUILD"]) / "bin" / "bqemu",
    "python": Path(sys.executable).parent / "bqemu",
}


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    look_up = socket.getaddrinfo

    def guarded(host, *arguments, **keywords):
        assert host == "127.0.0.1", host
        return look_up(host, *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture(scope="session")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="session")
def urls(data_dir):
    flags = ["serve", "--port=0", "--project=test-project", "--dataset=d", f"--data-dir={data_dir}"]
    servers = {
        name: subprocess.Popen([command, *flags], stdout=subprocess.PIPE, text=True)
        for name, command in COMMANDS.items()
    }
    yield {name: server.stdout.readline().split()[-1] for name, server in servers.items()}
    for server in servers.values():
        server.terminate()
    assert [server.wait(20) for server in servers.values()] == [0, 0]


def reset(url):
    urllib.request.urlopen(url + "/bqemu/reset", data=b"").close()
    return url


def connect(url):
    endpoint = {"api_endpoint": reset(url)}
    return bigquery.Client("test-project", AnonymousCredentials(), client_options=endpoint)


@pytest.fixture
def url(urls):
    return reset(urls["binary"])


@pytest.fixture
def client(urls):
    return connect(urls["binary"])


@pytest.fixture
def parquet_client(urls):
    return connect(urls["python"])


@pytest.fixture(scope="session")
def articles():
    """Lists of scripts that must run in order. $BQEMU_ARTICLES names a folder of the originals."""
    examples = ROOT / "docs/examples"
    stories = [
        ["CREATE SCHEMA demo", (examples / f"{name}.sql").read_text()]
        for name in ("mock_rows", "assertions", "deduplication")
    ]
    if folder := os.environ.get("BQEMU_ARTICLES"):
        for dataset, names in (
            ("test_dataset", "mock_data_setup mock_data"),
            ("unused", "assert_rides_setup assert_rides"),
            ("transactions", "dedup_create dedup_merge dedup_distinct dedup_examine"),
        ):
            scripts = [(Path(folder) / f"{name}.sql").read_text() for name in names.split()]
            stories.append([f"CREATE SCHEMA {dataset}", *scripts])
    return stories


@pytest.fixture
def articles_file(articles, tmp_path):
    path = tmp_path / "articles.json"
    path.write_text(json.dumps(articles))
    return path
