"""False alarms, power and accuracy of `planted spike` in each kind of noise."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from common import ROOT, Report, cosine, fashion, heading, planted, row
from numpy.typing import NDArray

Array = NDArray[np.float64]
# Writes data.npy and background.npy, given the signal, its strength and a seed.
Writer = Callable[[Array, str, int], None]

NULL_DRAWS, SIGNAL_DRAWS, ROWS, LENGTH = 100, 30, 100, 150
DATA = ROOT / "examples/data"
SPECTRA_PRIOR, BACKGROUND = "--prior spectra.safetensors", "--background background.npy"


@dataclass(frozen=True)
class Noise:
    name: str
    amplitude: float
    write: Writer
    images: bool = False
    model: str = "wishart"


def simulated(flags: str = "", model: str = "wishart") -> Writer:
    def write(signal: Array, strength: str, seed: int) -> None:
        rows = f"--samples {ROWS} --strength {strength} {BACKGROUND}" if model == "wishart" else ""
        np.save("spike.npy", signal if signal.any() else signal + 1)
        planted(
            f"simulate spike --spike spike.npy --amplitude {np.linalg.norm(signal)} --seed {seed}",
            f"--model {model} --out data.npy {rows} {flags}",
        )

    return write


def added_to(noise: Callable[[np.random.Generator], Array]) -> Writer:
    """`noise` gives the rows of the data, and then as many for the background."""

    def write(signal: Array, strength: str, seed: int) -> None:
        rng = np.random.default_rng(seed)
        rows = noise(rng)
        strengths = np.ones(ROWS) if strength == "steady" else rng.standard_normal(ROWS)
        np.save("data.npy", rows[:ROWS] + np.outer(strengths, signal))
        np.save("background.npy", rows[ROWS:])

    return write


def events(rate: float, binary: bool = False) -> Writer:
    """The signal raises the rate, at exponential strengths, so that the data stay whole numbers.

    `simulate spike` adds it to the counts instead, and then every zero shows it free of noise.
    """
    level = np.sqrt(rate * (1 - rate) if binary else rate)

    def write(signal: Array, strength: str, seed: int) -> None:
        rng = np.random.default_rng(seed)
        strengths = np.r_[rng.exponential(size=ROWS), np.zeros(ROWS)]
        rates = rate + level * np.outer(strengths, signal)
        counts = rng.random(rates.shape) < rates if binary else rng.poisson(rates)
        np.save("data.npy", counts[:ROWS] / level)
        np.save("background.npy", counts[ROWS:] / level)

    return write


def one_loud_row(rng: np.random.Generator) -> Array:
    rows = rng.standard_normal((2 * ROWS, LENGTH))
    rows[0] *= 4
    return rows


def shared_factors(rng: np.random.Generator) -> Array:
    """Three factors of norm about 3, which PCA finds before the spike."""
    loadings = 3 * rng.standard_normal((3, LENGTH)) / np.sqrt(LENGTH)
    return rng.standard_normal((2 * ROWS, LENGTH)) + rng.standard_normal((2 * ROWS, 3)) @ loadings


def recorded(file: str) -> Writer:
    """Windows of a recording, whose median window is scaled to level 1.

    No two windows overlap, but each draw takes 200 from the same pool: 1224 of EEG, or 648 of
    LIGO. So the draws share windows, and are worth fewer independent ones than their number.
    """
    runs = np.load(DATA / file).astype(float)
    runs -= runs.mean(axis=1, keepdims=True)
    if "ligo" in file:
        runs /= runs.std(axis=1, keepdims=True)
    pool = runs[:, : runs.shape[1] // LENGTH * LENGTH].reshape(-1, LENGTH)
    pool /= np.median(pool.std(axis=1))
    return added_to(lambda rng: pool[rng.permutation(len(pool))[: 2 * ROWS]])


WHITE, CORRELATED, EEG = simulated(), simulated("--correlation 0.8"), recorded("eeg_runs.npy")
VARYING = [
    Noise("white", 0.8, WHITE),
    Noise("correlated along a sample, 0.8", 2.2, CORRELATED),
    Noise("correlated image, 0.5", 2.5, simulated("--correlation 0.5"), images=True),
    Noise("uneven rows, spread 0.5", 0.6, simulated("--row-spread 0.5")),
    Noise("uneven columns, spread 0.5", 0.6, simulated("--column-spread 0.5")),
    Noise("one row 4 times as loud", 0.8, added_to(one_loud_row)),
    Noise("Student, 3 degrees", 0.8, simulated("--noise-law student:3")),
    Noise("counts at rate 0.02", 1.2, events(0.02)),
    Noise("0/1 at rate 0.05", 1.0, events(0.05, binary=True)),
    Noise("30% missing cells", 1, simulated("--missing-share 0.3")),
    Noise("30% missing, in gaps of 25", 1, simulated("--missing-share 0.3 --gap-length 25")),
    Noise("3 shared factors", 0.8, added_to(shared_factors)),
    Noise("real EEG", 1.5, EEG),
    Noise("real LIGO", 0.12, recorded("ligo_segments.npy")),
    Noise("Wigner, Student 3", 0.7, simulated("--noise-law student:3", "wigner"), model="wigner"),
]
STEADY = [
    Noise("white", 0.3, WHITE),
    Noise("correlated, 0.8", 0.8, CORRELATED),
    Noise("real EEG", 0.6, EEG),
]


def is_finding(report: Report) -> bool:
    return report["verdict"] in ("found", "prior_mismatch")


def plain_estimate(model: str, steady: bool) -> Array:
    """The average, or PCA's direction with each missing cell at its column's mean."""
    data = np.load("data.npy")
    data = data.reshape(len(data), -1)
    if model == "wigner":
        return np.linalg.eigh(data)[1][:, -1]
    average = np.nanmean(data, axis=0)
    if steady:
        return average
    return np.linalg.svd(np.nan_to_num(data - average), full_matrices=False)[2][0]


def scored(task: str, signal: Array) -> Report:
    """The report, with cosines, and the share of coordinates where the 95% band holds the truth."""
    report = planted(task, "--out estimate.npy --uncertainty spread.npy")
    estimate, spread = np.load("estimate.npy").ravel(), np.load("spread.npy").ravel()
    steady = report.get("strength") == "steady"
    plain = plain_estimate(report["model"], steady)
    if not steady:
        estimate, plain = (np.copysign(1, each @ signal) * each for each in (estimate, plain))
    return {
        **report,
        "cosine": cosine(estimate, signal),
        "plain_cosine": cosine(plain, signal),
        "coverage": np.mean(abs(estimate - signal) <= 1.96 * spread),
    }


def trials(
    noise: Noise, strength: str, truths: Array, variants: list[str]
) -> list[tuple[list[Report], list[Report]]]:
    """For each variant's flags, the reports on the same draws: without a signal, and with one."""
    model = "--model wigner" if noise.model == "wigner" else f"--strength {strength}"
    tasks = [f"spike data.npy {model} {flags}" for flags in variants]
    nulls, signals = [], []
    for seed in range(NULL_DRAWS):
        noise.write(0 * truths[0], strength, seed)
        nulls.append([planted(task) for task in tasks])
    for seed, truth in enumerate(truths, NULL_DRAWS):
        signal = noise.amplitude * truth / np.linalg.norm(truth)
        noise.write(signal, strength, seed)
        signals.append([scored(task, signal.ravel()) for task in tasks])
    return [([n[i] for n in nulls], [s[i] for s in signals]) for i in range(len(tasks))]


def mean(reports: list[Report], key: str) -> str:
    return f"{np.mean([report[key] for report in reports]):.2f}" if reports else "-"


def share(reports: list[Report], holds: Callable[[Report], bool] = is_finding) -> str:
    return f"{np.mean([holds(report) for report in reports]):.0%}" if reports else "-"


def undecided(reports: list[Report]) -> str:
    return share(reports, lambda report: bool(report["verdict"] == "undecided"))


def varying_table(spectra: Array) -> None:
    garments = fashion("t10k")[:SIGNAL_DRAWS].reshape(-1, 28, 28).astype(float)
    heading(
        "A signal of varying strength",
        *("noise", "amplitude", "false alarms", "undecided: null, signal", "power", "cosine"),
        *("findings: cosine", "predicted", "band coverage", "PCA's cosine"),
        *("background: false alarms", "power", "cosine"),
    )
    for noise in VARYING:
        prior = f"--prior {DATA / 'fashion_mlp.onnx'}" if noise.images else SPECTRA_PRIOR
        variants = [prior, f"{prior} {BACKGROUND}"] if noise.model == "wishart" else [prior]
        results = trials(noise, "varying", garments if noise.images else spectra, variants)
        (nulls, signals), (aided_nulls, aided), *_ = *results, ([], [])
        found = [report for report in signals if is_finding(report)]
        row(
            *(noise.name, noise.amplitude, share(nulls)),
            f"{undecided(nulls)}, {undecided(signals)}",
            *(share(signals), mean(signals, "cosine")),
            *(mean(found, key) for key in ("cosine", "predicted_cosine", "coverage")),
            *(
                mean(signals, "plain_cosine"),
                share(aided_nulls),
                share(aided),
                mean(aided, "cosine"),
            ),
        )


def steady_table(spectra: Array) -> None:
    heading(
        "A steady signal",
        *("noise", "amplitude", "prior: false alarms", "power", "cosine"),
        *("no prior: false alarms", "power", "cosine", "the average's cosine"),
    )
    for noise in STEADY:
        results = trials(noise, "steady", spectra, [SPECTRA_PRIOR, ""])
        cells = [c for n, s in results for c in (share(n), share(s), mean(s, "cosine"))]
        row(noise.name, noise.amplitude, *cells, mean(results[0][1], "plain_cosine"))


def fit_prior() -> Array:
    """Returns the spectra that the prior has not seen. Every second channel is kept, for speed."""
    truths, examples = np.split(np.load(DATA / "spectra.npy")[:, ::2].astype(float), [SIGNAL_DRAWS])
    np.save("examples.npy", examples)
    planted("prior fit examples.npy --out spectra.safetensors")
    guess = examples.mean(axis=0)
    cosines = truths @ guess / np.linalg.norm(truths, axis=1) / np.linalg.norm(guess)
    print(f"With no data, the examples' mean has a cosine of {cosines.mean():.2f} with a spectrum.")
    return truths


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        unseen = fit_prior()
        varying_table(unseen)
        steady_table(unseen)
