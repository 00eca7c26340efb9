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


def read_list(name: str) -> list[str]:
    listed = re.search(rf"set\({name} ([^)]*)\)", (SOURCE / "CMakeLists.txt").read_text())
    if listed is None:
        sys.exit(f"bqemu/CMakeLists.txt does not set {name}")
    return listed[1].split()


def main() -> int:
    layers = [*read_list("BQEMU_LAYERS"), API]
    front_ends = read_list("BQEMU_FRONT_ENDS")
    faults = 0
    for file in sorted([*SOURCE.rglob("*.h"), *SOURCE.rglob("*.cc")]):
        own = layer_of(file.relative_to(SOURCE))
        order = layers if own in layers else [*OPEN_TO_FRONT_ENDS, *front_ends]
        allowed = order[: order.index(own) + 1]
        for included in re.findall(r'#include "bqemu/([^"]+)"', file.read_text()):
            if layer_of(Path(included)) not in allowed:
                print(f"{file.relative_to(SOURCE.parent)} may not include bqemu/{included}")
                faults += 1
    print(f"layer order: {faults} faults")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
