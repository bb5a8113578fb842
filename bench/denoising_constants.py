"""What the denoiser's empirical constants control. The program is rebuilt with other values, and
each build meets the draws of denoising.py."""

import tempfile
from pathlib import Path

import common
import numpy as np
from common import heading, row
from denoising import ratios
from rebuild import Copy

FILE = "src/spike/fitted/learn_remainder.c"
CONSTANTS = {"error_penalty": (0, 6), "ROUNDS": (2, 6)}


def figures(copy: Copy, folder: Path) -> str:
    copy.make("planted")
    fitted, new = np.exp(np.log(list(ratios(folder).values())).mean(axis=0))
    return f"{fitted:.3f}, {new:.3f}"


def main(folder: Path) -> None:
    copy = Copy(folder)
    common.BUILD = copy.build
    usual = figures(copy, folder)
    heading("Mean error ratio: fitted, new", "constant", "values", "lower", "as it is", "higher")
    for name, (lower, higher) in CONSTANTS.items():
        varied = []
        for value in (lower, higher):
            with copy.changed(FILE, name, value):
                varied.append(figures(copy, folder))
        values = f"{lower}, {copy.value(FILE, name)}, {higher}"
        row(f"`{name}`", values, varied[0], usual, varied[1])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
