"""What the empirical constants of learned priors and of several spikes control, by the method of
spike_constants.py."""

import numpy as np
import spike_trials as trials
import structures
from scipy import ndimage
from spike_constants import Experiments, main
from spike_trials import Array, Figures, Library, Outcome

DRAWS, UNMIXING_DRAWS = 60, 30
# The kind, the rows and the amplitude. All but the second are near PCA's threshold or below it.
SPIKES: dict[str, tuple[structures.Kind, int, float]] = {
    "garment": (structures.garment, 200, 1),
    "peaks": (structures.peaks, 100, 3),
    "sparse": (structures.sparse, 200, 1.5),
    "unstructured": (structures.unstructured, 200, 1.5),
}


def recover(library: Library, samples: Array, **settings: object) -> Outcome:
    shape = "x".join(map(str, samples.shape[1:]))
    return library.recover(samples.reshape(len(samples), -1), None, None, shape=shape, **settings)


def learned(library: Library) -> Figures:
    figures = {}
    for name, (kind, rows, amplitude) in SPIKES.items():
        draws = [structures.draw(kind, rows, (amplitude,), seed) for seed in range(DRAWS)]
        outcomes = [recover(library, samples) for samples, _ in draws]
        truths = np.array([spikes[0] for _, spikes in draws])
        figures[f"{name} cosine"] = trials.mean_cosine(outcomes, truths)
    return figures


def unmixing(library: Library) -> Figures:
    """Three garments under the example decoder, scored where they are findings."""
    found = []
    for seed in range(UNMIXING_DRAWS):
        samples, spikes = structures.draw(structures.garment, 400, (4, 3, 2), seed)
        outcome = library.recover(samples.reshape(400, -1), library.decoder, spikes, components=3)
        pairs = np.c_[outcome.report["cosines"], outcome.report["predicted_cosines"]]
        found += list(pairs[pairs[:, 1] > 0])
    return dict(zip(("cosine", "predicted cosine"), np.mean(found, axis=0), strict=True))


def drift(rng: np.random.Generator) -> Array:
    """White noise, plus slow stationary noise of a few degrees of freedom."""
    slow = ndimage.gaussian_filter1d(rng.standard_normal((trials.ROWS, 3 * trials.LENGTH)), 20)
    return np.asarray(trials.white(rng) + 5 * slow[:, trials.LENGTH : 2 * trials.LENGTH])


def spikes_or_noise(library: Library) -> Figures:
    """How often six smooth spikes, and a drift, are called white noise beside spikes."""
    spiked = (
        structures.draw(structures.peaks, 300, (8, 7, 6, 5, 4, 3), s)[0] for s in range(DRAWS)
    )
    drifting = (drift(np.random.default_rng(seed)) for seed in range(DRAWS))
    return {
        name: float(np.mean([recover(library, each).noise_summary == "white" for each in draws]))
        for name, draws in (("spikes called white", spiked), ("drift called white", drifting))
    }


def long_tail(library: Library) -> Figures:
    """How often garments in white noise, and EEG, are whitened when four components are asked."""
    rngs = [np.random.default_rng(seed) for seed in range(UNMIXING_DRAWS)]
    images = (g.choice(structures.garments(), 300) + g.normal(0, 0.04, (300, 28, 28)) for g in rngs)
    return {
        name: float(
            np.mean(["whitened" in recover(library, x, components=4).noise_summary for x in draws])
        )
        for name, draws in (("garments whitened", images), ("EEG whitened", map(trials.eeg, rngs)))
    }


EXPERIMENTS: Experiments = {
    "learned": learned,
    "unmixing": unmixing,
    "spikes or noise": spikes_or_noise,
    "long tail": long_tail,
}
CONSTANTS = (
    ("structure/learned.c", "smooth_handicap", 0, 16, "learned"),
    ("structure/learned.c", "flexible_handicap", 0, 40, "learned"),
    ("structure/means.c", "EM_ROUNDS", 10, 160, "learned"),
    ("structure/means.c", "null_start", 1, 1000, "learned"),
    ("solvers/learned.c", "SPARSE_ROUNDS", 1, 6, "learned"),
    ("solvers/learned.c", "sparse_gain_min", 0, 200, "learned"),
    ("solvers/learned.c", "evidence_level", 0.01, 1, "learned"),
    ("solvers/learned.c", "hopeless_level", 0.05, 1, "learned"),
    ("solvers/unmix.c", "final_temperature", 1, 8, "unmixing"),
    ("solvers/unmix.c", "CHAINS", 4, 48, "unmixing"),
    ("noise/spikes.c", "usual_shifted_share", 0, 0.6, "spikes or noise"),
    ("noise/spikes.c", "shifted_share_max", 0.1, 0.6, "long tail"),
)

if __name__ == "__main__":
    main(EXPERIMENTS, CONSTANTS)
