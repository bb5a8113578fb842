"""Spikes of each kind of structure, for the benchmarks that use no prior."""

from collections.abc import Callable
from functools import cache

import numpy as np
from common import fashion
from numpy.typing import NDArray

Array = NDArray[np.float64]
Rng = np.random.Generator
Kind = Callable[[Rng], Array]


@cache
def garments() -> Array:
    return fashion("train")[-2000:].reshape(-1, 28, 28).astype(float)


def garment(rng: Rng) -> Array:
    return np.asarray(rng.choice(garments()))


def peaks(rng: Rng, length: int = 300) -> Array:
    """Four peaks, each 2 to 12 entries wide."""
    centres = rng.uniform(0.1, 0.9, (4, 1)) * length
    widths = np.exp(rng.uniform(0.5, 2.5, (4, 1)))
    return np.asarray(
        rng.uniform(0.3, 1, 4) @ np.exp(-0.5 * ((np.arange(length) - centres) / widths) ** 2)
    )


def steps(rng: Rng) -> Array:
    ends = np.sort(rng.integers(0, 500, 6))
    return np.asarray(rng.standard_normal(7)[np.searchsorted(ends, np.arange(500))])


def tone(rng: Rng) -> Array:
    return np.sin(rng.uniform(0.3, 2) * np.arange(400) + rng.uniform(0, np.pi))


def sparse(rng: Rng) -> Array:
    return rng.standard_normal(1000) * (rng.permutation(1000) < 20)


def nonneg(rng: Rng) -> Array:
    return rng.exponential(1, 600) * (rng.random(600) < 0.3)


def two_values(rng: Rng) -> Array:
    return rng.choice([-1.0, 1.0], 300)


def unstructured(rng: Rng) -> Array:
    return rng.standard_normal(500)


def draw(kind: Kind, rows: int, amplitudes: tuple[float, ...], seed: int) -> tuple[Array, Array]:
    """Samples in white noise, in the spikes' shape, and the unit spikes, one in each row."""
    rng = np.random.default_rng(seed)
    shaped = np.array([kind(rng) for _ in amplitudes])
    spikes = shaped.reshape(len(shaped), -1)
    spikes /= np.linalg.norm(spikes, axis=1, keepdims=True)
    samples = rng.standard_normal((rows, len(spikes))) * amplitudes @ spikes
    samples += rng.standard_normal(samples.shape)
    return samples.reshape(rows, *shaped.shape[1:]), spikes
