"""Refits the coefficient of the planning formula, and checks the derived constants of src/spike."""

import itertools
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import heading, planted, row
from numpy.typing import NDArray
from scipy import fft, optimize, stats

Array = NDArray[np.float64]

NETWORKS = ((4, 50, 300), (10, 100, 300), (30, 250, 1700))
# The squared error e of an oracle that knows the tangent space.
ORACLE_ERRORS = (0.01, 0.03, 0.06, 0.12)
TRIALS, SAMPLES, RESAMPLES, COEFFICIENT = 100, 200, 200, 5.5


def noise_for(model: str, widths: tuple[int, ...], oracle: float) -> float:
    """Solves the formulas of docs/theory-spike.md for the noise, at amplitude 1."""
    each = oracle / (widths[0] - 1)
    if model == "wigner":
        return float(np.sqrt(each * widths[-1]))
    return float(np.sqrt(np.sqrt(0.25 + each * (SAMPLES - 1)) - 0.5))


def cosines(folder: Path, model: str, widths: tuple[int, ...], oracle: float, seed: int) -> Array:
    """The default method's, on a new network in each trial."""
    spec = {
        "experiment": "spike",
        "trials": TRIALS,
        "seed": seed,
        "fixed": {
            "network": ",".join(map(str, widths)),
            "model": model,
            "noise": noise_for(model, widths, oracle),
            **({"samples": SAMPLES} if model == "wishart" else {}),
        },
    }
    (folder / "spec.json").write_text(json.dumps(spec))
    planted("sweep", folder / "spec.json", "--out", folder / str(seed), "--threads 1")
    return np.asarray(pd.read_csv(folder / f"{seed}/trials.csv")["cosine"])


def distance(cosine: Array) -> Array:
    return np.sqrt(2 - 2 * cosine)


def predicted(oracle: Array, coefficient: float) -> Array:
    return distance(1 / np.sqrt(1 + oracle + coefficient * oracle**2))


def refit(oracles: Array, trials: Array) -> float:
    """Least squares on the logarithm of the median distance."""
    found = distance(np.median(trials, axis=1))
    fit = optimize.least_squares(lambda c: np.log(predicted(oracles, c[0]) / found), [1.0])
    return float(fit.x[0])


def planning_formula(folder: Path) -> None:
    cells = list(itertools.product(("wishart", "wigner"), NETWORKS, ORACLE_ERRORS))
    trials = np.array([cosines(folder, *cell, seed) for seed, cell in enumerate(cells)])
    oracles = np.array([oracle for _, _, oracle in cells])
    ratios = distance(np.median(trials, axis=1)) / predicted(oracles, COEFFICIENT)
    title = f"Median distance over that predicted with {COEFFICIENT}"
    heading(title, "model", "network", *(f"e = {e}" for e in ORACLE_ERRORS), "refitted")
    for first in range(0, len(cells), len(ORACLE_ERRORS)):
        own = slice(first, first + len(ORACLE_ERRORS))
        row(*cells[first][:2], *ratios[own], refit(oracles[own], trials[own]))
    rng = np.random.default_rng(0)
    picks = rng.integers(TRIALS, size=(RESAMPLES, *trials.shape))
    again = [refit(oracles, np.take_along_axis(trials, pick, axis=1)) for pick in picks]
    low, high = np.quantile(again, [0.025, 0.975])
    print(f"\nOver all cells: {refit(oracles, trials):.1f} (95% bootstrap {low:.1f} to {high:.1f})")


def huber_efficiency(level: float) -> float:
    inside = 1 - 2 * stats.norm.sf(level)
    variance = inside - 2 * level * stats.norm.pdf(level) + level**2 * (1 - inside)
    return float(inside**2 / variance)


def sinusoid_spectra(length: int = 200) -> Array:
    """The shares of the energy in each cosine, for 4 to 50 periods at random phases."""
    rng = np.random.default_rng(0)
    periods, phases = rng.uniform(4, 50, (5000, 1)), rng.random((5000, 1))
    waves = np.sin(2 * np.pi * (periods * np.arange(length) / length + phases))
    energies = fft.dct(waves, norm="ortho") ** 2
    return np.asarray(energies / energies.sum(axis=1, keepdims=True))


def relu_cosine(depth: int) -> float:
    angle = np.pi / 2
    for _ in range(depth):
        angle = np.arccos(((np.pi - angle) * np.cos(angle) + np.sin(angle)) / np.pi)
    return float(np.cos(angle))


def derivations() -> None:
    spectra = sinusoid_spectra()
    near_peak = abs(np.arange(spectra.shape[1]) - spectra.argmax(axis=1, keepdims=True)) <= 2
    heading("Figures that comments quote", "constant", "figure", "value")
    row("`clip_level`", "efficiency in Gaussian noise", huber_efficiency(1.5))
    row("`LINE_REACH`", "least energy near the peak", (spectra * near_peak).sum(axis=1).min())
    row("`WAVE_COSINES`", "least energy in the largest", np.sort(spectra)[:, -6:].sum(axis=1).min())
    inflated = stats.norm.isf(0.025) / np.sqrt(1.05 / 0.95)
    row("`row_correlation_max`", "size of a test at 5%", 2 * stats.norm.sf(inflated))
    row("`least_gain`", "bound on a false hint", 512 * 2 * stats.norm.sf(5))
    for depth in (2, 3):
        row("`spike_per_start`", f"squared cosine at depth {depth}", relu_cosine(depth) ** 2)


if __name__ == "__main__":
    derivations()
    with tempfile.TemporaryDirectory() as scratch:
        planning_formula(Path(scratch))
