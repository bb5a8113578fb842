"""`planted spike` with no prior and no hints, beside PCA, sparse PCA and ScreeNOT.

The truth chooses the peers' settings: PCA's rank, sparse PCA's penalty and each of its components'
shrinkage, and for all whether the columns have means. ScreeNOT is by Donoho, Gavish and Romanov,
and runs from their package.
"""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, fashion, heading, planted, row
from joblib import Parallel, delayed, parallel_config
from numpy.typing import NDArray
from screenot import adaptiveHardThresholding
from sklearn.decomposition import SparsePCA
from sklearn.exceptions import ConvergenceWarning

Floats = NDArray[np.floating[Any]]
Rng = np.random.Generator

# PLANTED_QUICK=1 only tries the script out.
QUICK = bool(os.environ.get("PLANTED_QUICK"))
DRAWS, REPEATS, SPARSE_ITERATIONS = (1, 1, 2) if QUICK else (3, 3, 60)
# Sparse PCA's penalty is a soft threshold, in units of the noise, which is 1 in every case.
PENALTIES = (0.5, 1, 2, 3)
# ScreeNOT takes a loose bound on the rank, which must be below half of the smaller side.
RANK_BOUND_SHARE = 0.2
# A real matrix has no rank. Its span is that of its first principal components without the noise.
REAL_SPAN = 5


@dataclass(frozen=True)
class Problem:
    clean: Floats  # a sample in each row
    shape: tuple[int, ...]  # of a sample
    spikes: Floats


Case = tuple[str, Callable[[Rng], Problem]]


def smooth(rng: Rng, length: int) -> Floats:
    """A Gaussian process whose correlation length is a twentieth of the signal."""
    frequencies = np.fft.rfftfreq(2 * length)
    gains = np.exp(-((np.pi * frequencies * length / 20) ** 2))
    return np.fft.irfft(gains * np.fft.rfft(rng.standard_normal(2 * length)))[:length]


def peaked(rng: Rng, length: int) -> Floats:
    """Five peaks, each 1 to 8 entries wide."""
    centres, widths = rng.uniform(0, length, (5, 1)), rng.uniform(1, 8, (5, 1))
    peaks = np.exp(-0.5 * ((np.arange(length) - centres) / widths) ** 2)
    return np.asarray(rng.uniform(0.3, 1, 5) @ peaks)


def sparse(rng: Rng, length: int) -> Floats:
    """One entry in fifty is standard normal."""
    return rng.standard_normal(length) * (rng.permutation(length) < length // 50)


def non_negative(rng: Rng, length: int) -> Floats:
    return np.maximum(rng.standard_normal(length), 0)


def unstructured(rng: Rng, length: int) -> Floats:
    return rng.standard_normal(length)


def spiked(
    kind: Callable[[Rng, int], Floats],
    amplitudes: tuple[float, ...],
    rng: Rng,
    size: tuple[int, int] = (200, 500),
) -> Problem:
    spikes = np.array([kind(rng, size[1]) for _ in amplitudes])
    spikes *= (np.array(amplitudes) / np.linalg.norm(spikes, axis=1))[:, None]
    return Problem(rng.standard_normal((size[0], len(spikes))) @ spikes, size[1:], spikes)


def real(rows: Floats, shape: tuple[int, ...], noise: float, rng: Rng, count: int = 300) -> Problem:
    """The noise is a multiple of the clean cells' root mean square."""
    clean = rows[rng.choice(len(rows), count, replace=False)].astype(float)
    clean /= noise * np.sqrt(np.mean(clean**2))
    return Problem(clean, shape, principal_axes(clean)[:REAL_SPAN])


def spiked_cases() -> Iterator[Case]:
    for kind in (smooth, peaked, sparse, non_negative, unstructured):
        name = kind.__name__.replace("_", "-")
        yield f"One {name} spike", partial(spiked, kind, (2,))
        yield f"Three {name} spikes", partial(spiked, kind, (3, 2, 1.5))
    yield "One faint smooth spike", partial(spiked, smooth, (1,))
    yield "One faint sparse spike", partial(spiked, sparse, (1.2,))
    yield "One faint unstructured spike", partial(spiked, unstructured, (1.4,))
    yield "Five strong unstructured spikes", partial(spiked, unstructured, (30, 20, 15, 10, 8))


def real_cases() -> Iterator[Case]:
    garments, spectra = fashion("t10k"), np.load(ROOT / "examples/data/spectra.npy")
    shuffled = garments[:, np.random.default_rng(0).permutation(garments.shape[1])]
    yield "Garments, noise 1", partial(real, garments, (28, 28), 1)
    yield "Garments, noise 0.25", partial(real, garments, (28, 28), 0.25)
    yield "Garments, pixels shuffled, noise 1", partial(real, shuffled, (784,), 1)
    yield "Synthetic spectra, noise 1", partial(real, spectra, spectra.shape[1:], 1)


def noisy(problem: Problem, rng: Rng, kind: str) -> Floats:
    return (problem.clean + rng.standard_normal(problem.clean.shape)).astype(kind)


def principal_axes(rows: Floats) -> Floats:
    return np.linalg.svd(rows - rows.mean(0), full_matrices=False)[2]


def span_cosine(components: Floats, spikes: Floats) -> float:
    """The spikes' mean cosine with the components' span."""
    _, sizes, axes = np.linalg.svd(components, full_matrices=False)
    along = spikes @ axes[sizes > 1e-9 * sizes.max()].T
    return float(np.mean(np.linalg.norm(along, axis=1) / np.linalg.norm(spikes, axis=1)))


def squared_error(denoised: Floats, problem: Problem) -> float:
    return float(np.sum((denoised.reshape(problem.clean.shape) - problem.clean) ** 2))


def with_planted(data: Floats, problem: Problem) -> tuple[float, float]:
    """The error with the count left open, and the cosine of as many components as the peers get."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "data.npy"), Path(folder, "result.npy")
        np.save(source, data.reshape(-1, *problem.shape))
        planted("spike", source, "--threads 1 --components auto --denoised", result)
        error = squared_error(np.load(result), problem)
        planted("spike", source, "--threads 1 --components", len(problem.spikes), "--out", result)
        return error, span_cosine(np.atleast_2d(np.load(result)), problem.spikes)


def possible_means(data: Floats) -> tuple[Floats, Floats]:
    return data.mean(0), np.zeros(data.shape[1])


def errors_by_rank(data: Floats, clean: Floats) -> Floats:
    """Of the singular value decomposition, cut at 0, 1, 2, ... components."""
    axes = np.linalg.svd(data, full_matrices=False)[2]
    scores, wanted = data @ axes.T, clean @ axes.T
    changes = np.sum((scores - wanted) ** 2 - wanted**2, axis=0)
    return np.asarray(np.sum(clean**2) + np.r_[0, np.cumsum(changes)])


def with_pca(data: Floats, problem: Problem) -> tuple[float, float, int]:
    """Also its best rank, which may be 0."""
    cuts = (errors_by_rank(data - mean, problem.clean - mean) for mean in possible_means(data))
    errors = min(cuts, key=np.min)
    cosine = span_cosine(principal_axes(data)[: len(problem.spikes)], problem.spikes)
    return float(errors.min()), cosine, int(errors.argmin())


def sparse_components(data: Floats, count: int) -> Iterator[Floats]:
    """With no penalty, which is PCA, and then with each penalty that leaves any."""
    yield principal_axes(data)[:count]
    warnings.simplefilter("ignore", ConvergenceWarning)
    for penalty in PENALTIES:
        model = SparsePCA(
            count, alpha=penalty, method="cd", max_iter=SPARSE_ITERATIONS, random_state=0
        )
        if model.fit(data).components_.any():
            yield model.components_


def best_shrunk(data: Floats, clean: Floats, components: Floats) -> Floats:
    """The data's fit by the components, each scaled so as to come nearest to the truth."""
    scores = data @ np.linalg.pinv(components)
    gram = (scores.T @ scores) * (components @ components.T)
    scales = np.linalg.lstsq(gram, np.sum((scores.T @ clean) * components, axis=1), rcond=None)[0]
    return np.asarray((scores * scales) @ components)


def with_sparse_pca(data: Floats, problem: Problem, rank: int) -> tuple[float, float]:
    """The best error and the best cosine. It also tries PCA's best rank, if that is higher."""
    errors, cosines, spikes = [], [], len(problem.spikes)
    for count in {spikes, max(rank, spikes)}:
        for components in sparse_components(data, count):
            for mean in possible_means(data):
                fit = mean + best_shrunk(data - mean, problem.clean - mean, components)
                errors.append(squared_error(fit, problem))
            if count == spikes:
                cosines.append(span_cosine(components, problem.spikes))
    return min(errors), max(cosines)


def with_screenot(data: Floats, problem: Problem) -> float:
    bound = int(RANK_BOUND_SHARE * min(data.shape))
    fits = (mean + adaptiveHardThresholding(data - mean, bound)[0] for mean in possible_means(data))
    return min(squared_error(fit, problem) for fit in fits)


def compare(draw: Callable[[Rng], Problem], seed: int) -> list[float]:
    """The errors of planted, PCA, sparse PCA and ScreeNOT, and the cosines of the first three."""
    rng = np.random.default_rng(seed)
    problem = draw(rng)
    data = noisy(problem, rng, "float64")
    ours, pca = with_planted(data, problem), with_pca(data, problem)
    penalised, screened = with_sparse_pca(data, problem, pca[2]), with_screenot(data, problem)
    return [ours[0], pca[0], penalised[0], screened, ours[1], pca[1], penalised[1]]


def accuracy() -> None:
    heading(
        "Squared error over that of PCA at its best rank, and the span's cosine",
        "case",
        "draws",
        *(f"error: {name}" for name in ("planted", "sparse PCA", "ScreeNOT")),
        *(f"cosine: {name}" for name in ("planted", "PCA", "sparse PCA")),
    )
    # A real matrix has dozens of components, which take sparse PCA most of this script's time.
    cases = [(*case, 1) for case in real_cases()] + [(*case, DRAWS) for case in spiked_cases()]
    work = (delayed(compare)(draw, seed) for _, draw, draws in cases for seed in range(draws))
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(n_jobs=-1, return_as="generator")(work)
        for name, _, draws in cases:
            ours, pca, *rest = np.mean([next(results) for _ in range(draws)], axis=0)
            errors = np.array([ours, *rest[:2]]) / pca
            row(name, draws, *(f"{figure:.2f}" for figure in (*errors, *rest[2:])))


# In a process of its own, for its peak memory, which includes Python's.
TIMED_PCA = """
import json, sys, timeit
import numpy as np
from sklearn.decomposition import PCA
data, count, repeats = np.load(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
seconds = min(timeit.repeat(lambda: PCA(count, random_state=0).fit(data), number=1, repeat=repeats))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([seconds, int(peak.split()[1]) * 1024 / 1e6]))
"""


def time_both(data: Floats, count: int, path: Path) -> list[float]:
    """The best ms of planted and of PCA, and the MB of the data and of the two at their peaks."""
    np.save(path, data)
    runs = [planted("spike", path, "--threads 1 --components", count) for _ in range(REPEATS)]
    ours, memory = min(run["seconds"] for run in runs), max(run["memory"] for run in runs)
    command = [sys.executable, "-c", TIMED_PCA, str(path), str(count), str(REPEATS + 1)]
    limits = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
    peer, peer_memory = json.loads(subprocess.check_output(command, env=os.environ | limits))
    return [1e3 * ours, 1e3 * peer, data.nbytes / 1e6, memory, peer_memory]


def speed_row(name: str, draw: Callable[[Rng], Problem], precision: str, path: Path) -> None:
    """The work depends on what is found, so it differs between draws."""
    figures = []
    for rng in map(np.random.default_rng, range(DRAWS)):
        problem = draw(rng)
        figures.append(time_both(noisy(problem, rng, precision), len(problem.spikes), path))
    ours, peer, *sizes = np.transpose(figures)
    ratios = (f"{ratio:.2f}x" for ratio in (ours.mean() / peer.mean(), np.max(ours / peer)))
    row(f"{name}, {precision}", ours.mean(), peer.mean(), *ratios, *(round(max(s)) for s in sizes))


def speed(path: Path) -> None:
    columns = "data", "planted, ms", "PCA, ms", "ratio", "worst ratio"
    sizes = "data, MB", "planted, MB", "PCA, MB"
    side, method = 300 if QUICK else 2000, f"on one thread, over {DRAWS} draws"
    heading(f"Ten components of {side} x {side} samples, {method}", *columns, *sizes)
    for name, kind, scale in [
        ("unstructured", unstructured, 1),
        ("smooth", smooth, 1),
        ("pure noise", unstructured, 0),
    ]:
        draw = partial(spiked, kind, tuple(scale * np.geomspace(6, 1.5, 10)), size=(side, side))
        for precision in ("float32", "float64"):
            speed_row(name, draw, precision, path)
    heading(f"One component of a smooth spike, {method}", *columns, *sizes)
    for size in [(200, 784), (2000, 2000), (100_000, 100), (10_000, 2000)][: 1 if QUICK else None]:
        draw = partial(spiked, smooth, (1.5,), size=size)
        speed_row(f"{size[0]} x {size[1]}", draw, "float32", path)


if __name__ == "__main__":
    accuracy()
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch, "data.npy"))
