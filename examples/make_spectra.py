"""Writes the synthetic spectra of examples/data: peaks that vary in place, width and height."""

from pathlib import Path

import numpy as np

rng = np.random.default_rng(0)
count, channels = 401, np.arange(300)
places = np.array([60, 140, 165, 240]) + 6 * rng.standard_normal((count, 4))
widths, heights = rng.uniform(4, 10, (count, 4)), rng.uniform(0.1, 1, (count, 4))
peaks = heights[..., None] * np.exp(
    -(((channels - places[..., None]) / widths[..., None]) ** 2) / 2
)
spectra = peaks.sum(axis=1).astype(np.float16)

folder = Path(__file__).parent / "data"
np.save(folder / "spectra.npy", spectra[1:])
np.save(folder / "spectrum.npy", spectra[0])
