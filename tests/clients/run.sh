#!/usr/bin/env bash
# run.sh BUILD_DIR [pytest's arguments]: tests the server with Google's clients, and the Python package.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
BQEMU_BUILD=$(realpath "$1")
export BQEMU_BUILD
shift

npm install --prefix "$here" --engine-strict --no-audit --no-fund --no-package-lock --silent
python=$("$here/../../third_party/python_env.sh" "$BQEMU_BUILD")
cd "$here"
"$python" -B -m pytest -q -p no:cacheprovider "$@"
