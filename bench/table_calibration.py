"""What the table fit's empirical thresholds control, on simulated tables with a known truth.

Name sections as arguments to run only those.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from common import BUILD, Report, environment, heading, planted, row
from numpy.typing import NDArray
from scipy import stats
from scipy.signal import lfilter

Doubles = NDArray[np.floating[Any]]
Rng = np.random.Generator
Inputs = Callable[[Rng, tuple[int, int]], Doubles]
Response = Callable[[Rng, Doubles], Doubles]
DRAWS = 200


def serial(rng: Rng, shape: tuple[int, ...]) -> Doubles:
    """Each row has a correlation of 0.9 with the last."""
    return np.asarray(lfilter([0.19**0.5], [1, -0.9], rng.standard_normal(shape), axis=0))


INPUTS: dict[str, Inputs] = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "t, 5 df": lambda rng, shape: rng.standard_t(5, shape),
    "lognormal": lambda rng, shape: rng.lognormal(size=shape),
    "sparse 0/1": lambda rng, shape: 1.0 * (rng.random(shape) < 0.04),
    "doubled": lambda rng, shape: np.repeat(rng.standard_normal(shape), 2, 0)[: shape[0]],
    "serial": lambda rng, shape: serial(rng, shape),
}


def noisy(link: Callable[[Doubles], Doubles], noise: float) -> Response:
    return lambda rng, t: link(t) + noise * rng.standard_normal(len(t))


def logistic(offset: float, slope: float) -> Response:
    return lambda rng, t: 1.0 * (rng.logistic(size=len(t)) < offset + slope * t)


NOISE: dict[str, Response] = {
    "normal": noisy(np.zeros_like, 1),
    "lognormal": lambda rng, t: rng.lognormal(size=len(t)),
    "0/1, 10% ones": lambda rng, t: 1.0 * (rng.permutation(len(t)) < len(t) / 10),
    "uneven": lambda rng, t: np.exp(t / 2) * rng.standard_normal(len(t)),
}


def draw(
    rows: int, columns: int, response: Response, inputs: str = "normal", draws: int = DRAWS
) -> Iterator[tuple[Doubles, Doubles]]:
    """Tables with the target last, and their true directions."""
    for seed in range(draws):
        rng = np.random.default_rng([seed, rows, columns])
        x, direction = INPUTS[inputs](rng, (rows, columns)), rng.standard_normal(columns)
        direction /= np.linalg.norm(direction)
        yield np.c_[x, response(rng, x @ direction)], direction


def fit(folder: Path, table: Doubles, flags: str = "") -> Report:
    np.save(folder / "table.npy", table)
    return planted("index", folder / "table.npy", "--target y --threads 1", flags)


def statistics(folder: Path, kind: str, tables: list[Doubles]) -> Doubles:
    """A row for each table; table_statistics.c says what it holds."""
    np.save(folder / "tables.npy", np.concatenate(tables))
    command = [BUILD / "bench_table_statistics", kind, folder / "tables.npy", len(tables[0])]
    lines = subprocess.check_output(list(map(str, command)), text=True, env=environment())
    return np.loadtxt(lines.splitlines(), ndmin=2)


def percent(events: object) -> str:
    return f"{100 * np.asarray(events).mean():.1f}%"


def search_freedom(folder: Path) -> None:
    heading(
        "The search's statistic on pure noise, beside search_freedom",
        *("rows x columns", "inputs", "noise", "draws", "mean", "largest"),
        *("search_freedom", "needed for a clear fit", "least p"),
    )
    for rows, columns, inputs, noise, draws in [
        (30, 3, "normal", "normal", 400),
        (200, 1, "normal", "normal", 400),
        (200, 5, "normal", "normal", 400),
        (200, 5, "lognormal", "lognormal", 400),
        (200, 5, "normal", "0/1, 10% ones", 400),
        (100, 20, "normal", "normal", 200),
        (300, 50, "normal", "normal", 100),
        (1000, 20, "normal", "normal", 100),
        (1000, 20, "lognormal", "lognormal", 100),
        (1000, 20, "normal", "0/1, 10% ones", 100),
        (1000, 100, "normal", "normal", 30),
        (5000, 10, "normal", "normal", 30),
        (5000, 50, "normal", "normal", 20),
        (5000, 100, "normal", "normal", 6),
        (5000, 250, "normal", "normal", 3),
        (10000, 200, "normal", "normal", 3),
    ]:
        tables = [table for table, _ in draw(rows, columns, NOISE[noise], inputs, draws)]
        found, freedom = statistics(folder, "search", tables).T
        row(
            *(f"{rows} x {columns}", inputs, noise, draws, found.mean(), found.max(), freedom[0]),
            *(stats.chi2.isf(1e-4, freedom[0]), stats.chi2.sf(found.max(), freedom[0])),
        )


def signal(folder: Path) -> None:
    heading(
        f"False signals in {DRAWS} draws",
        "rows x columns",
        "inputs",
        "noise",
        "p < 0.05",
        "p < 0.01",
    )
    noises: dict[str, Response] = {
        **NOISE,
        "doubled": lambda rng, t: np.repeat(rng.standard_normal(len(t) // 2), 2),
        "serial": lambda rng, t: serial(rng, t.shape),
    }
    for rows, columns, inputs, noise in [
        *((200, 5, "normal", name) for name in NOISE),
        (30, 3, "normal", "normal"),
        (60, 10, "normal", "normal"),
        (200, 20, "sparse 0/1", "lognormal"),
        (300, 5, "doubled", "doubled"),
        (300, 5, "serial", "serial"),
    ]:
        tables = draw(rows, columns, noises[noise], inputs)
        p = np.array([fit(folder, table)["p_value"] for table, _ in tables])
        row(f"{rows} x {columns}", inputs, noise, percent(p < 0.05), percent(p < 0.01))


def structure(folder: Path) -> None:
    heading(
        f"Verdicts in {DRAWS} draws of one index, with 5 columns",
        *(
            "truth",
            "rows",
            "linear_is_enough",
            "found",
            "needs_more_indices",
            "second index, p < 0.01",
        ),
    )
    cases: list[tuple[str, int, Response, str]] = [
        ("linear, R^2 0.8", 300, noisy(np.positive, 0.5), ""),
        ("linear, R^2 0.3", 100, noisy(np.positive, 1.5), ""),
        ("linear, R^2 0.1", 300, noisy(np.positive, 3), ""),
        ("logistic", 500, logistic(0, 1.5), ""),
        ("logistic, 3% ones", 1000, logistic(-4, 1), ""),
        (
            "log-linear counts",
            300,
            lambda rng, t: 1.0 * rng.poisson(np.exp(t / 2 + 1)),
            "--family poisson",
        ),
        (
            "rare counts",
            2000,
            lambda rng, t: 1.0 * rng.poisson(np.exp(t - 3.5)),
            "--family poisson",
        ),
        (
            "overdispersed counts",
            300,
            lambda rng, t: 1.0 * rng.poisson(np.exp(t / 2 + 1) * rng.exponential(size=len(t))),
            "--family poisson",
        ),
        ("gamma", 300, lambda rng, t: np.exp(t / 2) * rng.gamma(2, size=len(t)), "--family gamma"),
        ("linear, lognormal noise", 300, lambda rng, t: t + rng.lognormal(size=len(t)), ""),
        ("tanh 2t, noise 0.2", 300, noisy(lambda t: np.tanh(2 * t), 0.2), ""),
        ("abs t, noise 0.03", 300, noisy(np.abs, 0.03), ""),
        ("abs t, no noise", 300, noisy(np.abs, 0), ""),
    ]
    for name, rows, response, flags in cases:
        reports = [fit(folder, table, flags) for table, _ in draw(rows, 5, response)]
        verdicts = np.array([report["verdict"] for report in reports])
        second = np.array([report["second_index_p_value"] for report in reports], float)
        shares = (verdicts == word for word in ("linear_is_enough", "found", "needs_more_indices"))
        row(name, rows, *map(percent, shares), percent(second < 0.01))


def coverages(folder: Path, rows: int, columns: int, response: Response) -> Doubles:
    """For each fit with standard errors: the squared angle, the effective rows, the rows for each
    parameter, and the share of its intervals that hold the truth. No threshold is applied."""
    tables, directions = zip(*draw(rows, columns, response), strict=True)
    lines = statistics(folder, "errors", list(tables))
    is_fitted = np.isfinite(lines[:, 0])
    lines, truth = lines[is_fitted], np.array(directions)[is_fitted]
    found, errors = np.hsplit(lines[:, 3:], 2)
    truth *= np.sign((truth * found).sum(1, keepdims=True))
    quantiles = stats.t.isf(0.025, np.maximum(1, rows - lines[:, 2:3]))
    covered = (abs(found - truth) <= quantiles * errors).mean(1)
    return np.asarray(np.c_[lines[:, :2], rows / lines[:, 2], covered])


def coverage_by(name: str, fits: Doubles, column: int, edges: list[float]) -> None:
    for low, high in zip(edges, [*edges[1:], np.inf], strict=True):
        covered = fits[(low <= fits[:, column]) & (fits[:, column] < high), -1]
        row(name, f"{low:g} to {high:g}", len(covered), percent(covered) if len(covered) else "")


def standard_errors(folder: Path) -> None:
    heading("Coverage of the direction's 95% intervals", "by", "range", "fits", "coverage")
    weak = [(100, 4, noisy(np.tanh, noise)) for noise in (0.3, 1, 1.5, 2)]
    weak += [(500, 8, noisy(np.tanh, 4))]
    fits = np.concatenate([coverages(folder, *case) for case in weak])
    coverage_by("squared angle", fits, 0, [0, 0.03, 0.1, 0.3])
    short = [coverages(folder, rows, 4, noisy(np.tanh, 0.1)) for rows in (12, 16, 24, 36, 60)]
    coverage_by("rows for each parameter", np.concatenate(short), 2, [0, 2, 3, 4, 6])
    skewed: list[Response] = [
        lambda rng, t: np.exp(t + 0.5 * rng.standard_normal(len(t))),
        lambda rng, t: np.exp(t / 2 + 0.3 * rng.standard_normal(len(t))),
    ]
    fits = np.concatenate([coverages(folder, 1000, 5, response) for response in skewed])
    coverage_by("effective rows, of 1000", fits, 1, [0, 6, 12, 24])


def outliers(folder: Path) -> None:
    heading(
        f"Tables of 300 x 5 that lose a row, in {DRAWS // 2} draws",
        *(
            "inputs",
            "response",
            "clean",
            "an input of 20 SD is caught",
            "a residual of 20 SD is caught",
        ),
    )
    cases: list[tuple[str, str, Response]] = [
        *((inputs, "t + normal noise", noisy(np.positive, 0.5)) for inputs in list(INPUTS)[:3]),
        ("normal", "exp 2t + normal noise", noisy(lambda t: np.exp(2 * t), 0.5)),
        (
            "normal",
            "claims: 90% zeros, the rest lognormal",
            lambda rng, t: np.where(
                rng.random(len(t)) < 0.1, np.exp(t + rng.standard_normal(len(t))), 0
            ),
        ),
        (
            "normal",
            "t + Student noise, 3 df",
            lambda rng, t: t + rng.standard_t(3, len(t)) / 12**0.5,
        ),
    ]
    for inputs, name, response in cases:
        outcomes = []
        for table, _ in draw(300, 5, response, inputs, DRAWS // 2):
            losses = [bool(fit(folder, table)["stray_cells"])]
            for column, error in [(0, 20 * table[:, 0].std()), (5, 20 * 0.5)]:
                spoilt = table.copy()
                spoilt[0, column] += error
                cells = fit(folder, spoilt)["stray_cells"]
                losses.append(any(cell.startswith("row 1 ") for cell in cells))
            outcomes.append(losses)
        row(inputs, name, *map(percent, np.transpose(outcomes)))


def named_link(folder: Path) -> None:
    heading(
        f"Warnings against a named link, when tanh is true, in {DRAWS // 2} draws",
        "rows",
        "tanh",
        "linear",
    )
    for rows in (50, 500):
        tables = [table for table, _ in draw(rows, 3, noisy(np.tanh, 0.1), draws=DRAWS // 2)]
        warned = (
            [
                "free curve" in str(fit(folder, table, f"--link {link}")["warnings"])
                for table in tables
            ]
            for link in ("tanh", "linear")
        )
        row(rows, *map(percent, warned))


def predictions(folder: Path) -> None:
    heading("Coverage of 95% intervals for new rows", "rows", "quiet half", "noisy half")
    unseen = 500

    def uneven(rng: Rng, t: Doubles) -> Doubles:
        return np.tanh(t) + 0.2 * np.exp(t / 2) * rng.standard_normal(len(t))

    for rows in (50, 200, 2000):
        halves = []
        for table, direction in draw(rows + unseen, 5, uneven, draws=DRAWS // 4):
            fit(folder, table[:rows], f"--out {folder}/model.json")
            np.save(folder / "new.npy", table[rows:])
            out = planted("predict", folder / "model.json", folder / "new.npy")
            y, is_noisy = table[rows:, -1], table[rows:, :-1] @ direction > 0
            covered = (out["lower"] <= y) & (y <= out["upper"])
            halves.append([covered[~is_noisy].mean(), covered[is_noisy].mean()])
        row(rows, *map(percent, np.transpose(halves)))


SECTIONS = [search_freedom, signal, structure, standard_errors, outliers, named_link, predictions]

if __name__ == "__main__":
    by_name = {section.__name__: section for section in SECTIONS}
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in sys.argv[1:] or by_name:
            by_name[chosen](Path(scratch))
