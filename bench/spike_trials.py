"""Seeded experiments on spike recovery, for spike_constants.py.

They call the library directly, so that one process can load several builds of it.
"""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import ROOT, fashion
from numpy.typing import NDArray
from scipy import signal

Array = NDArray[np.float64]
Noise = Callable[[np.random.Generator], Array]
Figures = dict[str, float]

ROWS, LENGTH, DRAWS, SOLVER_DRAWS = 100, 150, 100, 30
DATA, NETWORK = ROOT / "examples/data", (10, 60, LENGTH)
SPECTRA = np.load(DATA / "spectra.npy")[:, ::2].astype(float)
TRUTHS, EXAMPLES = np.split(SPECTRA / np.linalg.norm(SPECTRA, axis=1, keepdims=True), [DRAWS])
GARMENTS = fashion("t10k")[:SOLVER_DRAWS].astype(float)


class Matrix(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", c_int),
        *((name, c_int64) for name in ("rows", "columns", "row_stride", "column_stride")),
        ("streamed", c_int),
    )


def view(array: Array) -> Matrix:
    return Matrix(array.ctypes.data, 1, *array.shape, *(step // 8 for step in array.strides))


@dataclass(frozen=True)
class Outcome:
    verdict: str
    estimate: Array
    noise_summary: str
    report: dict[str, Array]


class Library:
    def __init__(self, file: Path, mixture: Path) -> None:
        self.c = ctypes.CDLL(str(file))
        self.c.planted_spike_options_create.restype = c_void_p
        self.c.planted_result_text.restype = c_char_p
        self.c.planted_result_vector.restype = POINTER(c_double)
        self.mixture = self.make("prior_load", bytes(mixture), None)
        self.decoder = self.make("prior_load", bytes(DATA / "fashion_mlp.onnx"), None)
        self.network = self.make("prior_random", (c_int64 * 3)(*NETWORK), 3, c_uint64(0))

    def call(self, function: str, *arguments: object) -> None:
        error = ctypes.create_string_buffer(1024)
        if getattr(self.c, f"planted_{function}")(*arguments, error):
            raise RuntimeError(error.value.decode())

    def make(self, function: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(function, *arguments, byref(handle))
        return handle

    def network_signals(self) -> Array:
        """DRAWS of them, of unit norm."""
        self.c.planted_result_matrix.restype = Matrix
        latents = np.random.default_rng(0).standard_normal((DRAWS, NETWORK[0]))
        result = self.make("prior_sample", self.network, byref(view(latents)), None)
        found = self.c.planted_result_matrix(result, b"samples")
        raw = np.frombuffer(ctypes.string_at(found.data, 4 * DRAWS * LENGTH), np.float32)
        return np.array([unit(each) for each in raw.reshape(DRAWS, -1).astype(float)])

    def vector(self, result: c_void_p, key: str) -> Array:
        count = c_int64()
        values = self.c.planted_result_vector(result, key.encode(), byref(count))
        return np.array(values[: count.value] if values else [])

    def recover(
        self,
        data: Array,
        prior: c_void_p | None = None,
        truth: Array | None = None,
        **settings: object,
    ) -> Outcome:
        options = c_void_p(self.c.planted_spike_options_create())
        for name, value in {"threads": 1, **settings}.items():
            self.call("options_set", options, name.encode(), str(value).encode())
        borrowed = None if truth is None else view(truth)
        if borrowed is not None:
            self.call("options_set_input", options, b"truth", byref(borrowed))
        result = self.make("spike_recover", byref(view(data)), prior, options)
        verdict, summary = (
            (self.c.planted_result_text(result, key) or b"").decode()
            for key in (b"verdict", b"noise_summary")
        )
        estimate = self.vector(result, "estimate")
        report = {key: self.vector(result, key) for key in ("cosines", "predicted_cosines")}
        self.c.planted_result_free(result)
        self.c.planted_options_free(options)
        return Outcome(verdict, estimate, summary, report)


def unit(vector: Array) -> Array:
    return np.asarray(vector / np.linalg.norm(vector))


def white(rng: np.random.Generator) -> Array:
    return rng.standard_normal((ROWS, LENGTH))


def correlated(rng: np.random.Generator) -> Array:
    long = signal.lfilter([0.6], [1, -0.8], rng.standard_normal((ROWS, 2 * LENGTH)))
    return np.asarray(long[:, LENGTH:])


def with_gaps(rng: np.random.Generator) -> Array:
    return np.where(rng.random((ROWS, LENGTH)) < 0.2, np.nan, correlated(rng))


def uneven_columns(rng: np.random.Generator) -> Array:
    return np.asarray(white(rng) * np.exp(0.5 * rng.standard_normal(LENGTH)))


def rare_counts(rng: np.random.Generator) -> Array:
    return rng.poisson(0.02, (ROWS, LENGTH)) / 0.02**0.5


def band_passed(rng: np.random.Generator) -> Array:
    long = rng.standard_normal((ROWS, 3 * LENGTH))
    return np.asarray(2 * signal.filtfilt(*signal.butter(4, 0.25), long)[:, LENGTH : 2 * LENGTH])


def with_hum(rng: np.random.Generator) -> Array:
    """The hum has the same phase in every row."""
    wave = np.sin(rng.uniform(0.5, 1.5) * np.arange(LENGTH) + rng.uniform(0, 2 * np.pi))
    return np.asarray(correlated(rng) + 0.3 * np.outer(rng.standard_normal(ROWS), wave))


def changing(rng: np.random.Generator) -> Array:
    """Only the middle third of a sample has an extra, slow noise."""
    noise, slow = correlated(rng), signal.lfilter([0.3], [1, -0.95], white(rng))
    noise[:, LENGTH // 3 : 2 * LENGTH // 3] += slow[:, -LENGTH // 3 :]
    return noise


def eeg(rng: np.random.Generator) -> Array:
    runs = np.load(DATA / "eeg_runs.npy").astype(float)
    pool = (runs - runs.mean(axis=1, keepdims=True))[:, : runs.shape[1] // LENGTH * LENGTH]
    pool = pool.reshape(-1, LENGTH)
    return np.asarray(pool[rng.permutation(len(pool))[:ROWS]] / np.median(pool.std(axis=1)))


def samples(noise: Noise, spike: Array, seed: int) -> Array:
    rng = np.random.default_rng(seed)
    rows = noise(rng)
    return np.asarray(rows + np.outer(rng.standard_normal(len(rows)), spike))


def share(outcomes: list[Outcome], *verdicts: str) -> float:
    return float(np.mean([each.verdict in verdicts for each in outcomes]))


def mean_cosine(outcomes: list[Outcome], truths: Array) -> float:
    pairs = zip(outcomes, truths, strict=True)
    return float(np.mean([abs(unit(each.estimate) @ truth) for each, truth in pairs]))


@dataclass(frozen=True)
class Detection:
    """Spectra in some noise, and that noise alone."""

    noise: Noise
    amplitude: float
    with_prior: bool = True

    def __call__(self, library: Library) -> Figures:
        prior = library.mixture if self.with_prior else None
        nulls, spikes = (
            [
                library.recover(samples(self.noise, amplitude * truth, seed), prior, seed=seed)
                for seed, truth in enumerate(TRUTHS, first)
            ]
            for amplitude, first in ((0, 0), (self.amplitude, DRAWS))
        )
        return {
            "false alarms": share(nulls, "found", "prior_mismatch"),
            "power": share(spikes, "found", "prior_mismatch"),
            "cosine": mean_cosine(spikes, TRUTHS),
        }


@dataclass(frozen=True)
class Solver:
    """One method's accuracy: on garments with the decoder, or else on the network's signals."""

    method: str
    garments: bool = False
    amplitude: float = 1

    def __call__(self, library: Library) -> Figures:
        truths = GARMENTS if self.garments else library.network_signals()
        prior = library.decoder if self.garments else library.network
        outcomes = []
        for seed, truth in enumerate(truths):
            spike = self.amplitude * truth
            data = samples(lambda rng: rng.standard_normal((200, truths.shape[1])), spike, seed)
            outcomes.append(library.recover(data, prior, method=self.method, seed=seed))
        return {"cosine": mean_cosine(outcomes, truths)}


def faint_spikes(library: Library) -> Figures:
    """The network's signals, far too faint to show and just showing."""
    levels = {"unseen cosine": 0.05, "seen cosine": 0.65}
    return {name: Solver("auto", amplitude=at)(library)["cosine"] for name, at in levels.items()}


@dataclass(frozen=True)
class Mismatch:
    """Clear spikes, of whose energy none, all or any share is foreign to the prior."""

    def __call__(self, library: Library) -> Figures:
        own, prior = TRUTHS, library.mixture
        foreign = np.random.default_rng(1).standard_normal(own.shape) / np.sqrt(LENGTH)

        def run(shares: Array) -> tuple[list[Outcome], Array]:
            mixed = np.sqrt(1 - shares)[:, None] * own + np.sqrt(shares)[:, None] * foreign
            truths = np.array([unit(each) for each in mixed])
            data = (samples(white, 2 * truth, seed) for seed, truth in enumerate(truths))
            return [library.recover(each, prior) for each in data], truths

        return {
            "own flagged": share(run(np.zeros(DRAWS))[0], "prior_mismatch"),
            "half foreign flagged": share(run(np.full(DRAWS, 0.5))[0], "prior_mismatch"),
            "cosine": mean_cosine(*run(np.linspace(0, 1, DRAWS))),
        }


def both_tests(library: Library) -> Figures:
    """The power for faint spectra, and for foreign spikes just above PCA's threshold."""
    foreign = np.random.default_rng(1).standard_normal(TRUTHS.shape) / np.sqrt(LENGTH)
    figures = {}
    for name, spikes in (("power", 0.7 * TRUTHS), ("foreign power", 1.4 * foreign)):
        data = (samples(white, spike, seed) for seed, spike in enumerate(spikes))
        outcomes = [library.recover(each, library.mixture) for each in data]
        figures[name] = share(outcomes, "found", "prior_mismatch")
    return figures


def noise_choice(library: Library) -> Figures:
    """How often a model is chosen for white noise beside a spike, and for a weak correlation."""

    def weak(rng: np.random.Generator) -> Array:
        return np.asarray(signal.lfilter([1], [1, -0.04], white(rng)))

    figures = {}
    for name, noise, amplitude in (("needless", white, 1.2), ("needed", weak, 0)):
        data = (samples(noise, amplitude * truth, seed) for seed, truth in enumerate(TRUTHS))
        summaries = [library.recover(each).noise_summary for each in data]
        figures[name] = float(np.mean([summary != "white" for summary in summaries]))
    return figures


def steady(library: Library) -> Figures:
    data = (white(np.random.default_rng(seed)) + 0.3 * truth for seed, truth in enumerate(TRUTHS))
    outcomes = [library.recover(each, library.mixture, strength="steady") for each in data]
    return {"cosine": mean_cosine(outcomes, TRUTHS)}


def constant_columns(library: Library) -> Figures:
    outcomes = []
    for seed, truth in enumerate(TRUTHS):
        data = samples(white, 2 * truth, seed)
        data[:, seed : seed + LENGTH // 5] = 0
        outcomes.append(library.recover(data, library.mixture))
    return {"cosine": mean_cosine(outcomes, TRUTHS)}
