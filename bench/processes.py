"""Runs and measures the bqemu command."""

import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps
from pathlib import Path
from typing import IO


def resolved(path: str) -> str:
    return str(Path(path).resolve())


def peak_memory(pid: int) -> float:
    """In MB. The child's own, where its rusage would start from this process's."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1000 if found else 0


def measure_command(
    *command: str, output: IO[str] | int = subprocess.DEVNULL, poll: float = 0.002
) -> tuple[float, float]:
    """Its seconds and peak memory."""
    start = time.perf_counter()
    peak = 0.0
    with subprocess.Popen(command, stdout=output) as process:
        while process.poll() is None:
            peak = max(peak, peak_memory(process.pid))
            time.sleep(poll)
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(command[:2])} failed")
    return time.perf_counter() - start, peak


@contextmanager
def serve(binary: str, *arguments: str) -> Iterator[tuple[int, int]]:
    """Gives the server's process ID and port."""
    command = [binary, "serve", "--port=0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        try:
            yield server.pid, int(server.stdout.readline().rsplit(":", 1)[1])
        finally:
            server.terminate()


class Connection:
    """Keep-alive HTTP with as little work as possible on this side."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._file = self._socket.makefile("rb")

    def post(self, path: str, body: str = "") -> None:
        request = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        self._socket.sendall((request + body).encode())
        status, *headers = iter(self._file.readline, b"\r\n")
        length = next(line for line in headers if line.startswith(b"Content-Length"))
        answer = self._file.read(int(length.split()[1]))
        if b" 200 " not in status:
            raise SystemExit(answer.decode())

    def query(self, sql: str, **fields: int) -> None:
        self.post("/bigquery/v2/projects/bqemu/queries", dumps({"query": sql, **fields}))
