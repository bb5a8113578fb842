"""Checks that each folder includes only what the table in docs/architecture.md allows it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Only these folders may include these headers.
OWNERS = {r"\w*intrin|arm_neon|sleef": "src/kernels", r"linalg/blas": "src/linalg"}


def faults() -> Iterator[str]:
    page = (ROOT / "docs/architecture.md").read_text()
    allowed = dict(re.findall(r"^\| `src/(\w+)` \|.*\|(.*)\|$", page, re.M))
    for path in sorted(ROOT.glob("*/**/*.[ch]")):
        name, text = path.relative_to(ROOT), path.read_text()
        top, folder = name.parts[:2]
        if top not in ("src", "cli", "include", "python"):
            continue
        included = set(re.findall(r'#include "([\w.]+)/', text))
        if top == "src":
            included -= {folder, "base", "planted", *allowed[folder].split()}
        else:
            included &= {"..", *allowed} - {entry.name for entry in (ROOT / top).iterdir()}
        for layer in sorted(included):
            yield f"{name} may not include {layer}/"
        for headers, owner in OWNERS.items():
            if re.search(rf'#include [<"]({headers})\.h[>"]', text) and not name.is_relative_to(
                owner
            ):
                yield f"{name} includes a header that belongs to {owner}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
