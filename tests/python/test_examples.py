"""The Python in the README and the manual runs."""

import re
from pathlib import Path

import pytest
from helpers import ROOT

BLOCKS = [
    pytest.param(block, id=f"{page}-{number}")
    for page in ("README.md", "docs/python.md")
    for number, block in enumerate(
        re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    )
]


@pytest.mark.filterwarnings("ignore::planted.PlantedWarning")
@pytest.mark.parametrize("block", BLOCKS)
def test_an_example_prints_what_its_comments_say(block, capsys):
    Path("examples").symlink_to(ROOT / "examples")
    exec(block, {})
    printed, promised = capsys.readouterr().out, re.findall(r"print\(.*  # (.*)", block)
    assert promised and all(text in printed for text in promised), printed
