"""Cuts the EEG and LIGO files of examples/data from a folder of the whole recordings.

Usage: cut_recordings.py FOLDER, which holds eeg.npy, eeg_events.npy and ligo.npy.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RATE, LENGTH, COUNT, RUNS = 256, 192, 100, 6
MICROVOLTS, BLINK, FREQUENT = 1000 / 2048, 200, 1

source, folder = Path(sys.argv[1]), Path(__file__).parent / "data"
temporal = np.load(source / "eeg.npy")[:RUNS, :, 1]
events = np.load(source / "eeg_events.npy")
hertz = np.fft.rfftfreq(temporal.shape[1], 1 / RATE) + 1e-9
filtered = np.fft.irfft(np.fft.rfft(temporal) / ((1 + hertz**-8) * (1 + (hertz / 30) ** 8)))


def first_windows(onsets: NDArray[np.int64]) -> NDArray[np.float16]:
    """From each (run, sample), but for blinks and the ends of a run, which the filter spoils."""
    cut = np.array([filtered[run, at : at + LENGTH] for run, at in onsets if 300 < at < 30000])
    return np.asarray(MICROVOLTS * cut[np.ptp(cut, axis=1) < BLINK][:COUNT], np.float16)


stimuli = events[(events[:, 0] < RUNS) & (events[:, 2] == FREQUENT), :2]
anytime = np.random.default_rng(0).integers(0, temporal.shape, (2 * COUNT, 2))
np.save(folder / "eeg_trials.npy", first_windows(stimuli))
np.save(folder / "eeg_controls.npy", first_windows(anytime))
np.save(folder / "eeg_runs.npy", temporal)
np.save(folder / "ligo_segments.npy", np.load(source / "ligo.npy").astype(np.float16))
