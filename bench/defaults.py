"""Whole default jobs at several noise levels, each beside its fastest peer, on one thread.

A figure is the median of three draws. Within a draw both sides get the same repeats.
"""

import json
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from common import fashion, fastest, heading, planted, recovery_seconds, row
from scipy.sparse.linalg import svds
from sklearn.decomposition import PCA
from tables import REPEATS, UNSEEN, Doubles, fit, with_ppr

DRAWS = 3


def three_terms(t: Doubles) -> Doubles:
    return np.asarray(np.tanh(2 * t[:, 0]) + t[:, 1] ** 2 / 2 + np.sin(2 * t[:, 2]))


def one_term(t: Doubles) -> Doubles:
    return np.tanh(t[:, 0])


def compare(draw: Callable[[int], tuple[float, ...]]) -> list[object]:
    """A draw gives planted's seconds, the peer's, and any further figures."""
    runs = np.array([draw(seed) for seed in range(DRAWS)])
    ours, peer, *others = np.median(runs, axis=0)
    return [1e3 * ours, 1e3 * peer, f"{np.median(runs[:, 1] / runs[:, 0]):.2f}x", *others]


def time_spike(folder: Path, rows: int, amplitude: float, seed: int) -> tuple[float, ...]:
    rng, path, prior = np.random.default_rng(seed), folder / "data.npy", folder / "mix.safetensors"
    data = rng.standard_normal((rows, 784), np.float32)
    data += np.outer(amplitude * rng.standard_normal(rows, np.float32), fashion("t10k")[seed])
    np.save(path, data)
    peers: list[Callable[[], object]] = [lambda: PCA(1).fit(data)]
    if fastest(lambda: svds(data, 1), 1)[0] < 2 * fastest(peers[0], 1)[0]:
        peers.append(lambda: svds(data, 1))
    return (
        recovery_seconds("auto", path, prior, repeats=REPEATS),
        min(fastest(peer, REPEATS)[0] for peer in peers),
        planted("spike", path, "--prior", prior)["data_passes"],
    )


def spikes(folder: Path) -> None:
    np.save(folder / "examples.npy", fashion("train"))
    planted(f"prior fit {folder}/examples.npy --out {folder}/mix.safetensors")
    columns = ("planted, ms", "PCA(1) or svds, ms", "gain", "passes")
    heading("A spike with a mixture and its p-value", "rows x 784", "amplitude", *columns)
    for rows in (200, 20_000, 200_000):
        threshold = (784 / rows) ** 0.25  # below it, PCA sees nothing
        for amplitude in (0.7 * threshold, 3.0 if rows == 200 else 1.0):
            row(rows, amplitude, *compare(partial(time_spike, folder, rows, amplitude)))


def time_table(
    folder: Path, shape: tuple[int, int], indices: int, noise: float, seed: int
) -> tuple[float, ...]:
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((shape[0] + UNSEEN, shape[1]))
    span = np.linalg.qr(rng.standard_normal((shape[1], indices)))[0]
    signal = (one_term if indices == 1 else three_terms)(x @ span)
    table = np.c_[x, signal + noise * signal.std() * rng.standard_normal(len(x))]
    ours, peer = fit(folder, table, indices), with_ppr(folder, table, "supsmu", indices)
    return ours[0], peer[0], ours[1], peer[1]


def tables(folder: Path) -> None:
    columns = ("planted, ms", "ppr, ms", "gain", "R^2 on new rows", "ppr's")
    heading("A table fit", "table", "indices", "noise over signal", *columns)
    for shape, indices in [((20_000, 50), 1), ((2000, 300), 1), ((20_000, 50), 3)]:
        for noise in (0.1, 1.0, 2.0):
            cells = compare(partial(time_table, folder, shape, indices, noise))
            row("{} x {}".format(*shape), indices, noise, *cells)


def sweep_cells(folder: Path) -> None:
    heading("A sweep of 200 cells of one step, with their theory", "link", "ms a cell")
    grids: dict[str, object] = {
        link: {"link": [link], "dim": list(range(10, 210))} for link in ("hermite2", "tanh", "relu")
    }
    grids["each its own"] = {"link": [f"tanh({1 + i / 200}*t)" for i in range(200)], "dim": [100]}
    for link, grid in grids.items():
        spec, seconds = {"experiment": "sgd", "trials": 1, "fixed": {"steps": 1}, "grid": grid}, []
        (folder / "spec.json").write_text(json.dumps(spec))
        for _ in range(REPEATS):
            report = planted(f"sweep {folder}/spec.json --out {folder}/sweep --threads 1")
            seconds.append(report["seconds"] / report["cells"])
            shutil.rmtree(folder / "sweep")
        row(link, 1e3 * min(seconds))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for group in (tables, spikes, sweep_cells):
            group(Path(scratch))
