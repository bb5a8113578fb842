"""Dense directions from few rows: with a prior, with smoothness alone, and with neither."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, cosine, fashion, fashion_file, heading, planted, row
from numpy.typing import NDArray

Doubles = NDArray[np.floating[Any]]
Link = Callable[[Doubles], Doubles]
DRAWS = 10
LINKS: dict[str, Link] = {"tanh t": np.tanh, "abs t": np.abs}


def cells(
    folder: Path, truths: Doubles, rows: int, link: Link, noise: float, flags: list[str]
) -> list[str]:
    """The response-weighted mean's cosine, and each fit's with its findings and seconds."""
    averages, fits = [], []
    for seed, truth in enumerate(truths):
        rng = np.random.default_rng([seed, rows])
        x = rng.standard_normal((rows, len(truth)))
        signal = link(x @ truth / np.linalg.norm(truth))
        y = signal + noise * signal.std() * rng.standard_normal(rows)
        np.save(folder / "table.npy", np.c_[x, y])
        reports = [
            planted("index", folder / "table.npy", "--target y --threads 1", f) for f in flags
        ]
        averages.append(abs(cosine((y - y.mean()) @ x, truth)))
        fits.append(
            [
                (abs(cosine(r["direction"], truth)), r["p_value"] < 0.05, r["seconds"])
                for r in reports
            ]
        )
    means = (f"{c:.2f}, {p * DRAWS:.0f}, {s:.2f}" for c, p, s in np.mean(fits, axis=0))
    return [f"{np.mean(averages):.2f}", *means]


def main(folder: Path) -> None:
    planted("prior fit", fashion_file("train"), "--out", folder / "mixture.safetensors")
    choices = {
        "no prior": "",
        "smooth": "--structure smooth --shape 28x28",
        "decoder": f"--prior {ROOT}/examples/data/fashion_mlp.onnx",
        "mixture": f"--prior {folder}/mixture.safetensors",
    }
    title = f"Mean cosine, findings of {DRAWS}, and seconds"
    heading(f"{title}: a garment from 200 rows", "link", "weighted mean", *choices)
    for name, link in LINKS.items():
        row(name, *cells(folder, fashion("t10k")[-DRAWS:], 200, link, 0.3, [*choices.values()]))
    guess = fashion("train").mean(axis=0)
    unaided = np.mean([cosine(guess, truth) for truth in fashion("t10k")[-DRAWS:]])
    print(f"\nWith no data, the examples' mean has a cosine of {unaided:.2f}.")
    heading(f"{title}: abs t with 200 columns", "rows", "weighted mean", "known", "unknown")
    truths = np.random.default_rng(0).standard_normal((DRAWS, 200))
    for rows in (260, 300, 340, 400):
        row(rows, *cells(folder, truths, rows, np.abs, 0.02, ["--link abs", ""]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
