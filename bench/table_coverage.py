"""How often each of a table fit's 95% intervals holds the truth, for each family and design."""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from common import Report, heading, planted, row
from numpy.typing import NDArray
from scipy.special import expit

Doubles = NDArray[np.floating[Any]]
Rng = np.random.Generator
Function = Callable[[Doubles], Doubles]
DRAWS, COLUMNS, EFFECT, GROUP_ROWS = 200, 5, 0.4, 10
MEANS: dict[str, Function] = {
    "gaussian": np.positive,
    "binomial": expit,
    "poisson": np.exp,
    "gamma": np.exp,
}
LINKS: dict[str, Function] = {
    "straight": lambda t: 0.8 * t,
    "curved": lambda t: 1.5 * np.tanh(1.5 * t),
}


@dataclass(frozen=True)
class Case:
    name: str
    family: str
    rows: int
    base: float
    noise: Callable[[Rng, Doubles], Doubles]  # responses with these means
    clustered: bool = False


def normal(rng: Rng, mean: Doubles) -> Doubles:
    return rng.normal(mean, 0.7)


def bernoulli(rng: Rng, mean: Doubles) -> Doubles:
    return 1.0 * (rng.random(len(mean)) < mean)


CASES = [
    Case("Gaussian", "gaussian", 300, 0, normal),
    Case("Gaussian, uneven noise", "gaussian", 300, 0, lambda g, m: g.normal(m, np.exp(m / 2) / 2)),
    Case("Gaussian, 40 groups", "gaussian", 400, 0, normal, clustered=True),
    Case("0/1", "binomial", 1000, 0, bernoulli),
    Case("0/1, about 3% events", "binomial", 2000, -4.2, bernoulli),
    Case("Counts", "poisson", 500, 0.5, lambda rng, mean: 1.0 * rng.poisson(mean)),
    Case(
        "Counts, overdispersed", "poisson", 500, 0.5, lambda g, m: 1.0 * g.poisson(g.exponential(m))
    ),
    Case("Counts, rare", "poisson", 2000, -3.8, lambda rng, mean: 1.0 * rng.poisson(mean)),
    Case("Gamma", "gamma", 500, 0, lambda rng, mean: rng.gamma(2, mean / 2)),
]


def covered(report: Report, prefix: str, truth: Doubles | float) -> float:
    """NaN if the intervals are withheld."""
    if f"{prefix}lower" not in report:
        return np.nan
    lower, upper = (np.array(report[prefix + end], float) for end in ("lower", "upper"))
    return float(np.mean((lower <= truth) & (truth <= upper)))


def trial(folder: Path, case: Case, link: Function, seed: int) -> list[float]:
    """The treatment is likelier at a high index, so the index confounds it."""
    rng, inverse = np.random.default_rng([seed, case.rows]), MEANS[case.family]
    group = np.arange(case.rows) // (GROUP_ROWS if case.clustered else 1)
    x = (
        rng.standard_normal((case.rows, COLUMNS))[group] + rng.standard_normal((case.rows, COLUMNS))
    ) / 2**0.5
    direction = rng.standard_normal(COLUMNS)
    direction /= np.linalg.norm(direction)
    index = x @ direction
    treated = bernoulli(rng, expit(index))

    def mean_at(t: Doubles) -> Doubles:
        return inverse(case.base + link(t) + EFFECT * treated)

    mean = mean_at(index)
    y, new = (
        case.noise(rng, mean + case.clustered * rng.normal(0, 0.5, case.rows)[group])
        for _ in range(2)
    )
    table, model = folder / "table.npy", folder / "model.json"
    np.save(table, np.c_[x, treated, group, y])
    flags = f"--target y --family {case.family} --linear x6 --threads 1 --out"
    report = planted(
        "index", table, flags, model, "--groups x7" if case.clustered else "--ignore x7"
    )
    slope = np.mean(mean_at(index + 1e-4) - mean_at(index - 1e-4)) / 2e-4
    return [
        report["link_freedom"] > 2,
        covered(report, "linear_", EFFECT),
        covered(report, "marginal_", slope * direction),
        covered(report, "", direction * np.sign(direction @ report["direction"])),
        covered(planted("predict", model, table), "", mean if case.family == "binomial" else new),
    ]


def main(folder: Path, draws: int) -> None:
    columns = "fitted as a curve", "treatment", "marginal effects", "direction", "prediction"
    heading(
        f"Coverage of 95% intervals in {draws} draws", "data", "rows", "link", *columns, "withheld"
    )
    for case in CASES:
        for name, link in LINKS.items():
            shares = np.array([trial(folder, case, link, seed) for seed in range(draws)])
            withheld = np.isnan(shares).any(axis=1).mean()
            row(
                case.name,
                case.rows,
                name,
                *(f"{share:.0%}" for share in (*np.nanmean(shares, axis=0), withheld)),
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else DRAWS)
