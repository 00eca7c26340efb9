import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BQEMU = Path(os.environ["BQEMU_BUILD"]).resolve() / "bin" / "bqemu"
EXAMPLES = Path(__file__).resolve().parents[2] / "docs" / "examples"


class CommandTest(unittest.TestCase):
    """Runs the command in a folder of the test's own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def call(self, *arguments, stdin=""):
        done = subprocess.run(
            [BQEMU, *map(str, arguments)],
            input=stdin.encode(),
            capture_output=True,
            cwd=self.folder,
            check=False,
            timeout=120,
        )
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    def output(self, *arguments, stdin=""):
        status, out, err = self.call(*arguments, stdin=stdin)
        self.assertEqual(status, 0, out + err)
        return out

    def failure(self, *arguments, status=1):
        actual, out, err = self.call(*arguments)
        self.assertEqual(actual, status, out + err)
        return out + err

    def rows(self, *arguments):
        out = self.output("run", "--dataset=d", "--format=ndjson", *arguments)
        return [json.loads(line) for line in out.splitlines()]
