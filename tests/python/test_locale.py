"""A host program's locale, which the library does inherit, changes none of its files."""

import os
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import locale, sys
import planted

locale.setlocale(locale.LC_ALL, sys.argv[1])
assert locale.localeconv()["decimal_point"] == sys.argv[2]
fixed = {"link": "t + 0.5*t^2", "steps": 50, "dim": 5}
planted.sweep({"experiment": "sgd", "fixed": fixed, "grid": {"step": [0.01, 0.5e-2]}}, out=".")
table = planted.simulate("index", link="tanh", dim=3, label_noise=0.25).data
planted.SingleIndexRegressor().fit(table[:, :3], table[:, 3]).save("model.json")
planted.SingleIndexRegressor.load("model.json").save("again.json")
planted.Prior.fit(table + 3).save("prior.safetensors")
planted.Prior.load("prior.safetensors").save("again.safetensors")
"""


def files_under(name, mark):
    folder = Path(f"{name}-files")
    folder.mkdir()
    environment = {**os.environ, "LOCPATH": os.getcwd()}
    subprocess.run(
        [sys.executable, "-c", SCRIPT, name, mark], cwd=folder, env=environment, check=True
    )
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_decimal_comma_changes_no_file():
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], check=True)
    assert files_under("de_DE.UTF-8", ",") == files_under("C", ".")
