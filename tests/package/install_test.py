import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "docs/examples/embedding"


class PackageTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def build_against_installed(self, example):
        prefix, source, build = (self.folder / name for name in ("prefix", "source", "build"))
        shutil.copytree(example, source)
        self.call("cmake", "--install", os.environ["BQEMU_BUILD"], "--prefix", prefix)
        self.call("cmake", "-GNinja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call("cmake", "--build", build)
        return build

    def test_find_package(self):
        program = self.build_against_installed(EXAMPLE) / "embedding"
        self.assertEqual(self.call(program), "2 orders, 24 bytes processed\n")

    def test_googletest(self):
        program = self.build_against_installed(ROOT / "docs/examples/gtest") / "orders_test"
        self.assertIn("[  PASSED  ] 2 tests", self.call(program))

    def test_add_subdirectory(self):
        # Compiles just the program, since the library would take minutes to build again.
        self.call("cmake", "-GNinja", "-S", EXAMPLE, "-B", self.folder, f"-DBQEMU_SOURCE={ROOT}")
        self.call("ninja", "-C", self.folder, "CMakeFiles/embedding.dir/main.cc.o")
