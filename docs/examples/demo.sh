#!/usr/bin/env bash
# demo.sh BQEMU: runs each example, with what each statement cost.
set -euo pipefail
here=$(dirname "$0")

for example in mock_rows assertions deduplication; do
  printf '\n== %s.sql\n' "$example"
  "$1" run --dataset=demo --stats "$here/$example.sql"
done
