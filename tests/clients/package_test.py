"""The pytest plugin, and installing the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

RUN_ARTICLES = """
import json, sys, bqemu
for scripts in json.load(open(sys.argv[1])):
    database = bqemu.Database(project="test-project")
    for script in scripts:
        database.run(script)
print(bqemu.__file__)
"""


def test_pytest_runs_the_documented_example_and_yaml_files(pytester):
    shutil.copytree(ROOT / "docs/examples/incremental_load", pytester.path, dirs_exist_ok=True)
    pytester.makefile(".yaml", other_test="unrelated: true")
    pytester.runpytest_subprocess("--bqemu-shuffle=3").assert_outcomes(passed=6)
    pytester.makefile(".csv", orders_after="order_id\n7")
    result = pytester.runpytest_subprocess("orders_test.yaml")
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["- missing*| 7"])


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_runs_the_articles(origin, articles_file, tmp_path):
    def call(*command):
        environment = {"CXX": "c++", **os.environ}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    pip = (sys.executable, "-m", "pip", "--quiet")
    wheels = Path(os.environ["BQEMU_BUILD"]) / "dist"
    if origin == "git":
        wheels = tmp_path / "dist"
        call(
            *pip, "wheel", "--no-build-isolation", "--no-index", "-w", wheels, f"git+file://{ROOT}"
        )
    call(sys.executable, "-m", "venv", "--without-pip", "clean")
    call(*pip, "--python", "clean/bin/python", "install", "--no-index", *wheels.glob("*.whl"))
    assert call("clean/bin/python", "-c", RUN_ARTICLES, articles_file).startswith(str(tmp_path))
    assert call("clean/bin/bqemu", "run", "--format=csv", "-e", "SELECT 1 AS n") == "n\n1\n"
