#!/usr/bin/env python3
"""Runs clang-tidy on the C++ that has changed since it last passed on this machine.

Usage: tidy.py BUILD_DIR [FILE...]

A file counts as changed if it, a project header that it includes, or .clang-tidy has.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "bqemu" / "tidy"


@functools.cache
def fingerprint(file: Path) -> str:
    content = file.read_bytes()
    headers = re.findall(rb'^#include "([^"]+)"', content, re.MULTILINE)
    included = "".join(fingerprint(ROOT / header.decode()) for header in headers)
    return hashlib.sha256(content + included.encode()).hexdigest()


def stamp_of(file: Path) -> Path:
    return PASSED / (fingerprint(ROOT / ".clang-tidy")[:16] + fingerprint(file))


def lint(build: str, file: Path) -> bool:
    stamp = stamp_of(file)
    command = ["clang-tidy-22", "--quiet", "-p", build, "--extra-arg=-w"]
    done = subprocess.run([*command, str(file)], capture_output=True, text=True, check=False)
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main(build: str, *chosen: str) -> int:
    commands = json.loads((Path(build) / "compile_commands.json").read_text())
    files = [Path(name).resolve() for name in chosen or sorted(c["file"] for c in commands)]
    changed = [file for file in files if not stamp_of(file).exists()]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failed = list(pool.map(functools.partial(lint, build), changed)).count(False)
    print(f"clang-tidy: {len(changed)} of {len(files)} files changed, {failed} with findings")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
