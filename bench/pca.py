"""The top component, beside each of scikit-learn's solvers at its cheapest accurate setting."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import fastest, heading, planted, recovery_seconds, row
from numpy.typing import NDArray
from scipy.sparse.linalg import svds
from sklearn.decomposition import PCA

Floats = NDArray[np.floating[Any]]
ANGLE = 1e-3
SOLVERS: dict[str, list[dict[str, float]]] = {
    "arpack": [{"tol": tolerance} for tolerance in (0.3, 0.1, 0.03, 0.01, 1e-3, 0)],
    "randomized": [{"iterated_power": rounds} for rounds in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)],
    "covariance_eigh": [{}],
}


def angle(found: Floats, exact: Floats) -> float:
    unit = found.astype(float) / np.linalg.norm(found.astype(float))
    return float(np.linalg.norm(unit - (unit @ exact) * exact))


def with_scikit_learn(data: Floats, exact: Floats, solver: str) -> float:
    for setting in SOLVERS[solver]:
        fit = partial(PCA(1, svd_solver=solver, random_state=0, **setting).fit, data)
        if angle(fit().components_[0], exact) < ANGLE:
            return fastest(fit, 3)[0]
    return float("inf")


def main(folder: Path) -> None:
    title = f"PCA to an angle of {ANGLE}, in ms"
    heading(title, "rows x columns", "amplitude", "planted", *SOLVERS, "gain")
    rng = np.random.default_rng(0)
    for rows, columns, amplitude, kind in [
        (200, 784, 2, "float32"),
        (2000, 1700, 1.5, "float32"),
        (2000, 1700, 1.5, "float64"),
        (20_000, 2000, 1, "float32"),
        (100_000, 100, 1, "float32"),
    ]:
        spike = rng.standard_normal(columns)
        data = rng.standard_normal((rows, columns))
        data += np.outer(rng.standard_normal(rows), amplitude * spike / np.linalg.norm(spike))
        exact = svds(data - data.mean(0), 1)[2][0]
        data = data.astype(kind)
        np.save(folder / "data.npy", data)
        planted("spike", folder / "data.npy", "--method pca --out", folder / "y.npy")
        ours = recovery_seconds("pca", folder / "data.npy")
        assert angle(np.load(folder / "y.npy"), exact) < ANGLE
        peers = [with_scikit_learn(data, exact, solver) for solver in SOLVERS]
        times = (1e3 * seconds for seconds in (ours, *peers))
        row(f"{rows} x {columns}, {kind}", amplitude, *times, f"{min(peers) / ours:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
