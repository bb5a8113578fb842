"""The squared error of `--denoised` over that of PCA at its best rank. It takes no timings."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import ROOT, fashion, heading, planted, row
from numpy.typing import NDArray

Array = NDArray[np.float64]
DRAWS, ROWS = 3, 300
PLACES = np.arange(256)


def bumps(centres: Array, width: float) -> Array:
    return np.asarray(np.exp(-(((PLACES - centres[..., None]) / width) ** 2) / 2))


def cases(rng: np.random.Generator) -> Iterator[tuple[str, Array]]:
    """Clean rows for noise of level 1. Half are fitted, and the others are new."""
    count = 2 * ROWS
    garments = fashion("train")[rng.choice(60000, count)].astype(float)
    yield "Garments", 30 * garments.reshape(-1, 28, 28)
    yield "Garments, less noise", 80 * garments.reshape(-1, 28, 28)
    yield "Garments, pixels shuffled", 30 * garments[:, rng.permutation(784)]
    spectra = np.load(ROOT / "examples/data/spectra.npy").astype(float)
    yield "Spectra", np.resize(rng.permutation(spectra), (count, spectra.shape[1])) / spectra.std()
    yield "Peaks that move", 3 * bumps(rng.normal([60, 120, 190], 8, (count, 3)), 3).sum(axis=1)
    sizes = np.geomspace(6, 2, 5)[:, None]
    smooth = bumps(rng.uniform(20, 236, 5), 8)
    smooth *= sizes / np.linalg.norm(smooth, axis=1, keepdims=True)
    yield "Five smooth spikes", rng.standard_normal((count, 5)) @ smooth
    waves = np.sqrt(2) * np.sin(np.outer(np.arange(count), rng.uniform(0.02, 0.2, 5)))
    yield "The same, varying slowly", waves @ smooth
    plain = sizes * rng.standard_normal((5, 256)) / 16
    yield "Five spikes without structure", rng.standard_normal((count, 5)) @ plain


def pca_errors(data: Array, clean: Array) -> Array:
    """For the fitted and the new rows, each at the rank that only the truth could choose."""
    mean = data[:ROWS].mean(axis=0)
    axes = np.linalg.svd(data[:ROWS] - mean, full_matrices=False)[2]
    noisy, true = (data - mean) @ axes.T, (clean - mean) @ axes.T
    changes = ((noisy - true) ** 2 - true**2).reshape(2, ROWS, -1).sum(axis=1)
    at_rank_0 = ((clean - mean) ** 2).reshape(2, -1).sum(axis=1)
    return np.asarray(at_rank_0 + np.minimum(0, changes.cumsum(axis=1).min(axis=1)))


def ratios(folder: Path) -> dict[str, Array]:
    source, out, saved = folder / "data.npy", folder / "out.npy", folder / "fit.safetensors"
    found: dict[str, list[Array]] = {}
    for draw in range(DRAWS):
        rng = np.random.default_rng(draw)
        for name, clean in cases(rng):
            data = clean + rng.standard_normal(clean.shape)
            np.save(source, data[:ROWS])
            planted("spike", source, "--components auto --denoised", out, "--save", saved)
            fitted = np.load(out)
            np.save(source, data[ROWS:])
            planted("apply", saved, source, "--denoised", out)
            errors = ((np.concatenate([fitted, np.load(out)]) - clean) ** 2).reshape(2, -1).sum(1)
            best = pca_errors(data.reshape(2 * ROWS, -1), clean.reshape(2 * ROWS, -1))
            found.setdefault(name, []).append(errors / best)
    return {name: np.mean(each, axis=0) for name, each in found.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        heading("Denoising: error over that of PCA at its best rank", "data", "fitted", "new")
        for case, (of_fitted, of_new) in ratios(Path(scratch)).items():
            row(case, f"{of_fitted:.2f}", f"{of_new:.2f}")
