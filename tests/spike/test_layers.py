"""The folders of src/spike include each other in one direction only."""

import re

import pytest
from helpers import ROOT

# A folder may include those before it.
FOLDERS = [
    "theory",
    "simulation",
    "data",
    "structure",
    "noise",
    "solvers",
    "detection",
    "report",
    "fitted",
    "steady",
]
SPIKE = ROOT / "src/spike"


def test_every_folder_has_a_place():
    assert {path.name for path in SPIKE.iterdir() if path.is_dir()} == set(FOLDERS)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_includes_none_after_it(folder):
    text = "".join(path.read_text() for path in (SPIKE / folder).glob("*.[ch]"))
    included = set(re.findall(r'#include "spike/(\w+)/', text))
    assert folder in included
    assert included <= set(FOLDERS[: FOLDERS.index(folder) + 1])
