#!/usr/bin/env bash
# run.sh BUILD_DIR [compare.py's arguments]: the library's own benchmarks, then the comparison.
set -euo pipefail
here=$(dirname "$0")
build=$1
shift

python=$("$here/../third_party/conda_env.sh" duckdb python-duckdb)/bin/python
(($# > 0)) || "$build/bin/bqemu_benchmarks"
"$python" "$here/compare.py" --bqemu "$build/bin/bqemu" "$@"
