#!/usr/bin/env bash
# run.sh BUILD_DIR SECONDS [TARGET...]: fuzzes each target. Its corpus and findings stay in BUILD_DIR/fuzz.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
build=$(realpath "$1")
seconds=$2
shift 2

for target in ${*:-$(basename --suffix=.cc "$here"/*.cc)}; do
  corpus=$build/fuzz/$target
  mkdir -p "$corpus"
  # Seeds are separated by "===" lines, as the cases of the SQL tests are.
  seeds=("$here/seeds/$target.txt")
  [[ $target == sql ]] && seeds=("$here"/../sql/*/*.test)
  awk -v out="$corpus/seed" '/^===/ {close(out n); n++; skip = 0; next} /^--- / {skip = 1} !skip {print > (out n)}' "${seeds[@]}"
  "$build/bin/bqemu_fuzz_$target" -max_total_time="$seconds" -max_len=4096 -timeout=20 \
    -artifact_prefix="$build/fuzz/$target-" "$corpus"
done
