"""pip installs the command beside the package."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import planted


def command(*words):
    program = Path(sys.executable).with_name("planted")
    return json.loads(subprocess.check_output([program, *words, "--json"]))


def test_both_main_jobs_give_the_packages_numbers():
    drawn = planted.simulate("index", link="tanh", dim=4, samples=300, label_noise=0.1)
    np.save("table.npy", table := np.c_[drawn.X, drawn.y])
    report = command("index", "table.npy", "--target", "y", "--plot", "fit.png")
    assert (
        report["direction"]
        == planted.SingleIndexRegressor().fit(drawn.X, drawn.y).direction_.tolist()
    )
    assert (
        command("spike", "table.npy")["amplitude"] == planted.SpikeRecovery().fit(table).amplitude_
    )
    assert Path("fit.png").stat().st_size > 10_000
