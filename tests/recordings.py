"""Noise like a recording's, and signals to plant in it, made with NumPy alone."""

import helpers
import numpy as np

LENGTH = 128
PLACES = np.arange(LENGTH)


def recover(data, *flags):
    """On one thread: for small data on a busy machine, that is several times quicker."""
    return helpers.recover(data, "--threads 1", *flags)


def unit(vector):
    return vector / np.linalg.norm(vector)


def burst(centre=60, width=4):
    """It lies in a band where correlated noise is quiet."""
    return unit(np.exp(-(((PLACES - centre) / width) ** 2) / 2) * np.cos(1.3 * (PLACES - centre)))


def bump(centre=60, width=5):
    return unit(np.exp(-(((PLACES - centre) / width) ** 2) / 2))


def fit_prior(signal):
    """Writes a prior of signals like `burst` or `bump`, and returns the flag for it."""
    rng = np.random.default_rng(99)
    np.save("examples.npy", [signal(rng.uniform(55, 65), rng.uniform(3, 6)) for _ in range(200)])
    helpers.planted(
        "prior fit examples.npy --clusters 2 --rank 6 --threads 1 --out prior.safetensors"
    )
    return "--prior prior.safetensors"


def autoregression(length, correlation):
    """The covariance of an autoregression of order 1."""
    return correlation ** np.abs(np.subtract.outer(np.arange(length), np.arange(length)))


def white(rng, rows):
    return rng.standard_normal((rows, LENGTH))


def correlated(rng, rows):
    return white(rng, rows) @ np.linalg.cholesky(autoregression(LENGTH, 0.9)).T


def uneven_rows(rng, rows):
    levels = np.exp(rng.standard_normal((rows, 1)))
    return white(rng, rows) * levels / np.sqrt(np.mean(levels**2))


def images(rng, rows):
    """Of 8 x 16 cells, correlated along both axes."""
    down, across = (np.linalg.cholesky(autoregression(n, 0.8)) for n in (8, 16))
    return down @ white(rng, rows).reshape(rows, 8, 16) @ across.T


def factors(rng, rows, count=3):
    """Every call shares the same loud directions, and the columns' order means nothing."""
    directions = np.random.default_rng(98).standard_normal((count, LENGTH))
    return white(rng, rows) + 0.6 * rng.standard_normal((rows, count)) @ directions


def with_spike(rng, noise, spike):
    """The strengths have a variance of exactly 1, so that the amplitude is the spike's norm."""
    strengths = rng.standard_normal(len(noise))
    return noise + np.outer(strengths / strengths.std(), spike).reshape(noise.shape)


def with_holes(rng, data, share, run=1):
    """Runs of NaN, which may wrap around a row's ends."""
    lost = np.repeat(rng.random((len(data), LENGTH // run)) < share, run, axis=1)
    return np.where([np.roll(row, rng.integers(run)) for row in lost], np.nan, data)


def beside(background):
    np.save("background.npy", background)
    return "--background background.npy"


def warned(report, words):
    return any(words in warning for warning in report["warnings"])
