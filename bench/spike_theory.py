"""Sets state evolution against simulation, and checks the derived constants of src/spike."""

import itertools
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from common import heading, planted, row
from numpy.typing import NDArray
from scipy import fft, stats

Array = NDArray[np.float64]

# The levels are the squared error e of an oracle that knows the tangent space.
LEVELS, LOW_LEVELS = (0.003, 0.03, 0.1, 0.3, 1, 100), (0.001, 0.005, 0.015, 0.03, 0.06)
SMALL, NARROW, DEEP = (10, 100, 300), (40, 60, 150), (10, 20, 40, 80, 300)
SAMPLES = 200


def noise_for(model: str, widths: tuple[int, ...], oracle: float) -> float:
    """Solves the formulas of docs/theory-spike.md for the noise, at amplitude 1."""
    each = oracle / (widths[0] - 1)
    if model == "wigner":
        return float(np.sqrt(each * widths[-1]))
    return float(np.sqrt(np.sqrt(0.25 + each * (SAMPLES - 1)) - 0.5))


@dataclass(frozen=True)
class Setting:
    model: str
    widths: tuple[int, ...]
    trials: int = 100

    @property
    def labels(self) -> tuple[str, str]:
        return self.model.title(), "-".join(map(str, self.widths))

    def run(self, oracle: float, **settings: object) -> tuple[pd.DataFrame, float]:
        """The trials, each with a new network, and the theory's cosine. All methods share draws."""
        fixed = {
            "network": ",".join(map(str, self.widths)),
            "model": self.model,
            "noise": noise_for(self.model, self.widths, oracle),
            **({"samples": SAMPLES} if self.model == "wishart" else {}),
            **settings,
        }
        with tempfile.TemporaryDirectory() as scratch:
            spec, out = Path(scratch, "spec.json"), Path(scratch, "out")
            spec.write_text(
                json.dumps({"experiment": "spike", "trials": self.trials, "fixed": fixed})
            )
            planted("sweep", spec, "--out", out, "--threads 1")
            theory = pd.read_csv(out / "summary.csv")["cosine_theory"]
            return pd.read_csv(out / "trials.csv"), float(theory[0])


def squared_sine(trials: pd.DataFrame) -> float:
    return float(np.mean(1 - trials["cosine"] ** 2))


def state_evolution() -> None:
    title = "The root mean square cosine of auto, and state evolution's"
    heading(title, "model", "network", *(f"e = {e}" for e in LEVELS))
    for model, (widths, trials) in itertools.product(
        ("wishart", "wigner"), ((SMALL, 100), (NARROW, 100), ((100, 400, 1600), 20))
    ):
        setting = Setting(model, widths, trials)
        runs = (setting.run(e) for e in LEVELS)
        cells = (f"{np.sqrt(1 - squared_sine(found)):.4f}, {theory:.4f}" for found, theory in runs)
        row(*setting.labels, *cells)


def methods() -> None:
    setting = Setting("wigner", SMALL, 200)
    heading("Mean cosines, Wigner, 10-100-300", "method", *(f"e = {e}" for e in LEVELS))
    for method in ("auto", "amp", "mm", "mean"):
        row(method, *(f"{setting.run(e, method=method)[0]['cosine'].mean():.4f}" for e in LEVELS))


def crossing() -> None:
    """Calibrates `narrow_posterior`."""
    title = "The mean squared error of mm with 8 starts, over that of amp"
    heading(title, "model", "network", *(f"e = {e}" for e in LOW_LEVELS))
    for setting in (
        Setting("wishart", SMALL),
        Setting("wigner", NARROW),
        Setting("wigner", DEEP),
        Setting("wishart", (30, 250, 1700), 30),
    ):
        ratios = (
            squared_sine(setting.run(e, method="mm", starts=8)[0])
            / squared_sine(setting.run(e, method="amp")[0])
            for e in LOW_LEVELS
        )
        row(*setting.labels, *(f"{ratio:.2f}" for ratio in ratios))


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
    state_evolution()
    methods()
    crossing()
