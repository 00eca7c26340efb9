#!/usr/bin/env bash
# run.sh BUILD_DIR [compare.py's arguments]: every benchmark, or with arguments just the comparison.
set -euo pipefail
here=$(dirname "$0")
build=$1
shift

python=$("$here/../third_party/conda_env.sh" duckdb python-duckdb)/bin/python
"$python" "$here/compare.py" --bqemu "$build/bin/bqemu" "$@"
(($# == 0)) || exit 0
"$python" "$here/files.py" --bqemu "$build/bin/bqemu"
python=$("$here/../third_party/python_env.sh" "$build")
"$python" "$here/front_ends.py" --bqemu "$build/bin/bqemu"
"$python" "$here/interfaces.py" --bqemu "$build/bin/bqemu"
"$build/bin/bqemu_benchmarks"
