#!/usr/bin/env python3
"""Fails if a folder of bqemu/ includes one that comes after it in bqemu/CMakeLists.txt."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "bqemu"
API = ""  # The headers at the top.

# The public API is made of these, so a front end may use them too.
OPEN_TO_FRONT_ENDS = {API, "base", "types", "metadata", "formats"}


def layer_of(path: Path) -> str:
    return path.parts[0] if len(path.parts) > 1 else API


def read_layers() -> list[str]:
    listed = re.search(r"set\(BQEMU_LAYERS ([^)]*)\)", (SOURCE / "CMakeLists.txt").read_text())
    if listed is None:
        sys.exit("bqemu/CMakeLists.txt does not set BQEMU_LAYERS")
    return [*listed[1].split(), API]


def main() -> int:
    layers = read_layers()
    faults = 0
    for file in sorted([*SOURCE.rglob("*.h"), *SOURCE.rglob("*.cc")]):
        own = layer_of(file.relative_to(SOURCE))
        allowed = (
            set(layers[: layers.index(own) + 1]) if own in layers else OPEN_TO_FRONT_ENDS | {own}
        )
        for included in re.findall(r'#include "bqemu/([^"]+)"', file.read_text()):
            if layer_of(Path(included)) not in allowed:
                print(f"{file.relative_to(SOURCE.parent)} may not include bqemu/{included}")
                faults += 1
    print(f"layer order: {faults} faults")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
