"""Sums of terms beside R's ppr and mgcv, on tables that R or scikit-learn ships."""

import io
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import ROOT, heading, planted, row
from numpy.typing import NDArray
from sklearn import datasets

Doubles = NDArray[np.floating[Any]]
FOLDS = 5
# An R expression for each table, and its target.
FROM_R = {
    "Boston": ("MASS::Boston", "medv"),
    "cpus": ("MASS::cpus[2:8]", "perf"),
    "quakes": ("quakes", "depth"),
    "crabs": ("MASS::crabs[-3]", "BD"),
    "ChickWeight": ("ChickWeight[-3]", "weight"),
    "ethanol": ("lattice::ethanol", "NOx"),
    "environmental": ("lattice::environmental", "ozone"),
    "MathAchieve": ("nlme::MathAchieve[1:3000, -1]", "MathAch"),
    "biopsy": ("transform(MASS::biopsy[-1], class = 1 * (class == 'malignant'))", "class"),
    "synth": ("rbind(MASS::synth.tr, MASS::synth.te)", "yc"),
}


def from_r(expression: str, target: str) -> pd.DataFrame:
    script = f"write.csv(na.omit({expression}), row.names = FALSE)"
    table = pd.read_csv(io.BytesIO(subprocess.check_output(["Rscript", "-e", script])))
    return table.assign(y=table.pop(target))


def score(y: Doubles, means: Doubles) -> float:
    """R^2, or the log-loss of a 0/1 target. There no outcome counts as under 1% likely, since
    ppr's chances can pass 0 and 1."""
    if set(y) <= {0, 1}:
        return float(-np.mean(np.log(np.clip(np.where(y == 1, means, 1 - means), 0.01, 1))))
    return float(1 - np.mean((y - means) ** 2) / y.var())


def with_planted(folder: Path, table: pd.DataFrame, flags: str) -> Doubles:
    """The median seconds of a fit, and the held-out predictions."""
    train, test, model = (folder / name for name in ("train.csv", "test.csv", "model.json"))
    means, seconds = np.empty(len(table)), []
    for held in (np.arange(len(table)) % FOLDS == fold for fold in range(FOLDS)):
        table[~held].to_csv(train, index=False)
        table[held].to_csv(test, index=False)
        seconds.append(
            planted("index", train, "--target y --threads 1 --out", model, flags)["seconds"]
        )
        means[held] = planted("predict", model, test)["prediction"]
    return np.r_[np.median(seconds), means]


def with_peers(folder: Path, table: pd.DataFrame) -> Doubles:
    table.to_csv(folder / "table.csv", index=False)
    command = ["Rscript", str(ROOT / "bench/sums.R"), str(folder / "table.csv")]
    return np.loadtxt(subprocess.check_output(command, text=True).splitlines())


def main(folder: Path) -> None:
    tables = {name: from_r(*source) for name, source in FROM_R.items()}
    tables["diabetes"] = datasets.load_diabetes(as_frame=True).frame.rename(columns={"target": "y"})
    heading(
        "Held-out R^2 or log-loss, and median ms for a fit",
        *("table", "rows x columns", "one index", "auto", "ppr", "mgcv"),
    )
    for name, ordered in tables.items():
        table = ordered.sample(frac=1, random_state=0)
        fits = [
            with_planted(folder, table, ""),
            with_planted(folder, table, "--indices auto --input-transform auto"),
            *with_peers(folder, table),
        ]
        cells = (f"{score(table.y.to_numpy(), fit[1:]):.3f}, {1e3 * fit[0]:.0f}" for fit in fits)
        row(name, f"{len(table)} x {table.shape[1] - 1}", *cells)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
