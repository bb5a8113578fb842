"""Writes the synthetic neuron of examples/data: 1,000 stimuli of 16 x 16, with spike counts.

Its receptive field is a Gabor patch, and its rate is the square of the filtered stimulus, so the
spike-triggered average shows nothing. Neighbouring pixels are correlated.
"""

from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

rng = np.random.default_rng(0)
down, across = np.mgrid[:16, :16] - 7.5
field = np.exp(-(down**2 + across**2) / 18) * np.cos(0.64 * (down + across))
stimuli = gaussian_filter(rng.standard_normal((1000, 16, 16)), (0, 0.7, 0.7), mode="wrap")
stimuli = np.round(20 * stimuli / stimuli.std()).reshape(1000, -1)
drive = stimuli @ field.ravel()
spikes = rng.poisson((drive / drive.std()) ** 2)
np.save(Path(__file__).parent / "data/neuron.npy", np.c_[stimuli, spikes].astype(np.int8))
np.save(Path(__file__).parent / "data/neuron_field.npy", field.astype(np.float32))
