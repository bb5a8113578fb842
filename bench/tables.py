"""Table fits beside R's ppr: how often each finds the direction, how well, and how fast."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import ROOT, fastest_report, heading, planted, row
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
Link = Callable[[Doubles], Doubles]
DRAWS, UNSEEN, REPEATS = 20, 2000, 3
CASES: list[tuple[str, int, int, Link]] = [
    ("tanh t", 2000, 20, np.tanh),
    ("exp t", 200, 5, np.exp),
    ("t^2", 2000, 50, np.square),
    ("t^2", 300, 50, np.square),
    ("t^3 - 3t", 5000, 50, lambda t: t**3 - 3 * t),
    ("sin 3t", 2000, 20, lambda t: np.sin(3 * t)),
]


def draw(seed: int, rows: int, columns: int, link: Link) -> tuple[Doubles, Doubles]:
    """The table has UNSEEN further rows, and noise of a tenth of the signal's deviation."""
    rng = np.random.default_rng(seed)
    x, direction = rng.standard_normal((rows + UNSEEN, columns)), rng.standard_normal(columns)
    direction /= np.linalg.norm(direction)
    signal = link(x @ direction)
    return np.c_[x, signal + 0.1 * signal.std() * rng.standard_normal(len(x))], direction


def with_ppr(folder: Path, table: Doubles, smoother: str, terms: int = 1) -> Doubles:
    """Seconds, R^2 on the unseen rows, and then the direction."""
    table.T.tofile(folder / "table.bin")
    command = [
        "Rscript",
        ROOT / "bench/ppr.R",
        folder / "table.bin",
        *table.shape,
        len(table) - UNSEEN,
        smoother,
        REPEATS,
        terms,
    ]
    return np.array(subprocess.check_output(list(map(str, command)), text=True).split(), float)


def fit(folder: Path, table: Doubles, indices: int = 1) -> Doubles:
    """The same figures as `with_ppr`."""
    np.save(folder / "table.npy", table[:-UNSEEN])
    flags = f"--target y --indices {indices} --threads 1 --out {folder}/model.json"
    report = fastest_report("index", folder / "table.npy", flags, repeats=REPEATS)
    unseen = table[-UNSEEN:]
    np.save(folder / "unseen.npy", unseen)
    misses = (
        unseen[:, -1]
        - planted("predict", folder / "model.json", folder / "unseen.npy")["prediction"]
    )
    return np.r_[
        report["seconds"], 1 - np.mean(misses**2) / unseen[:, -1].var(), report["direction"]
    ]


def accuracy(folder: Path) -> None:
    heading(
        f"Found (of {DRAWS}), median R^2 on new rows, median ms",
        "link",
        "rows x columns",
        "planted",
        "ppr, supsmu",
        "ppr, gcvspline",
    )
    for name, rows, columns, link in CASES:
        outcomes = []
        for seed in range(DRAWS):
            table, truth = draw(seed, rows, columns, link)
            fits = [
                fit(folder, table),
                *(with_ppr(folder, table, smoother) for smoother in ("supsmu", "gcvspline")),
            ]
            outcomes.append(
                [(abs(found[2:] @ truth) > 0.95, found[1], 1e3 * found[0]) for found in fits]
            )
        cells = (
            f"{runs[:, 0].sum():.0f}, {np.median(runs[:, 1]):.3f}, {np.median(runs[:, 2]):.1f}"
            for runs in np.swapaxes(outcomes, 0, 1)
        )
        row(name, f"{rows} x {columns}", *cells)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        accuracy(Path(scratch))
