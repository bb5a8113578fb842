"""Reports stay as they are, to rounding. After a change that is meant, run `make golden`."""

import json
import math
import os

import pytest
from calls import CALLS, fingerprints, prepare, run
from helpers import BUILD, DATA

# Processors and compilers order float32 sums differently, and iterations magnify that. Between the
# portable and AVX2 kernels, and across OpenBLAS's cores, these calls differ by under 2e-4.
ROUNDING = 1e-3


def without_timings(value):
    if isinstance(value, dict):
        return {key: without_timings(item) for key, item in value.items() if key != "seconds"}
    if isinstance(value, list):
        return [without_timings(item) for item in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value


def differences(found, stored, place, scale=0.0):
    """Numbers in a list are compared on the scale of its largest."""
    if isinstance(stored, dict) and isinstance(found, dict):
        for key, item in stored.items():
            yield from differences(found.get(key, "absent"), item, f"{place}: {key}")
    elif isinstance(stored, list) and isinstance(found, list) and len(found) == len(stored):
        largest = max((abs(item) for item in stored if isinstance(item, float)), default=0.0)
        for ours, theirs in zip(found, stored, strict=True):
            yield from differences(ours, theirs, place, largest)
    elif isinstance(stored, int | float) and isinstance(found, int | float):
        if not math.isclose(found, stored, rel_tol=ROUNDING, abs_tol=ROUNDING * scale + 1e-9):
            yield f"{place}: {found}, not {stored}"
    elif found != stored:
        yield f"{place}: {found!r}, not {stored!r}"


@pytest.mark.parametrize("group", CALLS)
def test_the_reports_are_the_stored_ones(group):
    prepare()
    found = {}
    for call in CALLS[group]:
        report = run(BUILD / "planted", call)
        assert report, call
        found[call] = without_timings({**report, **fingerprints(call)})
    path = DATA / f"golden/{group}.json"
    if os.environ.get("PLANTED_WRITE_GOLDEN"):
        lines = (f"{json.dumps(call)}:\n {json.dumps(report)}" for call, report in found.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    stored = json.loads(path.read_text())
    assert list(stored) == list(found), "run: make golden"
    assert list(differences(found, stored, group)) == []
