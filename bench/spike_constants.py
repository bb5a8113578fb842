"""What each empirical constant of src/spike controls. The library is rebuilt with a lower and a
higher value, and each build meets the same draws. Arguments narrow it to the named constants."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import spike_trials as trials
from common import heading, planted, row
from rebuild import Copy
from spike_trials import Detection, Figures, Library, Mismatch, Solver

Experiments = dict[str, Callable[[Library], Figures]]
Constant = tuple[str, str, float, float, str]

EXPERIMENTS: Experiments = {
    "white": Detection(trials.white, 0.7),
    "correlated": Detection(trials.correlated, 2.2),
    "correlated, no prior": Detection(trials.correlated, 3.5, with_prior=False),
    "missing cells": Detection(trials.with_gaps, 2.5),
    "uneven columns": Detection(trials.uneven_columns, 2, with_prior=False),
    "rare counts": Detection(trials.rare_counts, 2, with_prior=False),
    "band-passed": Detection(trials.band_passed, 2),
    "hum": Detection(trials.with_hum, 2.5),
    "hum, no prior": Detection(trials.with_hum, 5, with_prior=False),
    "changing": Detection(trials.changing, 4),
    "EEG": Detection(trials.eeg, 1.5),
    "both tests": trials.both_tests,
    "noise choice": trials.noise_choice,
    "mismatch, mixture": Mismatch(),
    "steady": trials.steady,
    "constant columns": trials.constant_columns,
    "faint": trials.faint_spikes,
    "auto": Solver("auto", amplitude=2.2),
    **{name: Solver(name) for name in ("mm", "lbfgs", "descent", "lamp", "nonneg")},
    **{name: Solver(name, garments=True) for name in ("amp", "map", "power")},
}
# The file, the name, a lower and a higher value, and an experiment on which it acts.
CONSTANTS = (
    ("detection/evidence.h", "general_share", 0.05, 0.5, "both tests"),
    ("detection/mismatch.c", "typical_share_min", 0.5, 0.85, "mismatch, mixture"),
    ("detection/mismatch.c", "useful_share_min", 0.1, 0.7, "mismatch, mixture"),
    ("detection/premises.c", "decoy_margin", 1.5, 6, "changing"),
    ("detection/premises.c", "artefact_share_max", 0.05, 0.9, "hum"),
    ("detection/tests.c", "clean_share_min", 0.2, 0.9, "hum, no prior"),
    ("detection/tests.c", "clean_share_min", 0.2, 0.9, "correlated, no prior"),
    ("detection/tests.c", "RESAMPLED_TEMPLATES", 32, 512, "correlated"),
    ("detection/surrogates.c", "level_shrinkage", 0, 1, "EEG"),
    ("data/samples.h", "ROWS_PER_HELD_OUT", 2, 5, "correlated, no prior"),
    ("noise/components.h", "model_test_level", 1e-5, 0.05, "noise choice"),
    ("noise/columns.c", "ROUNDS_MAX", 1, 9, "uneven columns"),
    ("noise/steps.h", "heavy_margin", 1, 4, "rare counts"),
    ("noise/stationary.c", "NOISE_ONLY_ROUNDS", 0, 6, "missing cells"),
    ("noise/autoregression.c", "dither_share", 0.01, 0.3, "band-passed"),
    ("spectrum.c", "eigenvalue_ratio_min", 1, 2, "hum"),
    ("solvers/templates.h", "TEMPLATES_MAX", 64, 1024, "white"),
    ("solvers/templates.h", "TEMPLATE_RANK_MAX", 8, 64, "white"),
    ("solvers/amp.c", "coherence_min", 0.3, 0.9, "white"),
    ("solvers/amp.c", "DEFAULT_ROUNDS", 12, 48, "amp"),
    ("solvers/posterior.c", "BANK_SIZE", 1024, 8192, "amp"),
    ("solvers/faint.c", "visible_spike_scale", 1, 16, "faint"),
    ("solvers/map.c", "DEFAULT_STARTS", 2, 8, "map"),
    ("solvers/search.h", "SEARCH_EVALUATIONS", 20, 800, "lbfgs"),
    ("solvers/quartic.c", "DESCENT_STEPS", 100, 1600, "descent"),
    ("solvers/mm.c", "AUTO_STARTS", 2, 32, "auto"),
    ("solvers/mm.c", "DEFAULT_ROUNDS", 4, 160, "mm"),
    ("solvers/mm.c", "FIT_EVALUATIONS", 8, 120, "mm"),
    ("solvers/mm.c", "fit_tolerance", 2e-4, 2e-2, "mm"),
    ("solvers/mm.c", "gain_share_max", 5e-4, 5e-2, "mm"),
    ("solvers/power.c", "ENTRYWISE_ROUNDS", 25, 400, "nonneg"),
    ("solvers/power.c", "RANGE_ROUNDS", 4, 30, "power"),
    ("solvers/lamp.c", "shift_share", 0.4, 1.2, "lamp"),
    ("report/report.c", "draws_ridge", 0.005, 0.5, "constant columns"),
    ("steady/estimate.c", "ROUNDS", 4, 64, "steady"),
)


def build(copy: Copy, mixture: Path) -> Library:
    """A process loads a path only once, so each build gets its own."""
    copy.make("planted_shared")
    path = shutil.copy(copy.build / "libplanted.so", tempfile.mkdtemp(dir=copy.root))
    return Library(Path(path), mixture)


def shown(figures: Figures) -> str:
    return ", ".join(
        f"{value:.3f}" if name.endswith("cosine") else f"{value:.0%}"
        for name, value in figures.items()
    )


def main(experiments: Experiments, constants: Sequence[Constant]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        vary(Path(scratch), experiments, constants, sys.argv[1:])


def vary(
    folder: Path, experiments: Experiments, constants: Sequence[Constant], names: list[str]
) -> None:
    copy, mixture = Copy(folder), folder / "mixture.safetensors"
    np.save(folder / "examples.npy", trials.EXAMPLES)
    planted("prior fit", folder / "examples.npy", "--out", mixture)
    unchanged, usual = build(copy, mixture), dict[str, Figures]()
    heading(
        "Empirical constants", "constant", "values", "experiment", "lower", "as it is", "higher"
    )
    for file, name, lower, higher, experiment in constants:
        if names and name not in names:
            continue
        path, run, varied = f"src/spike/{file}", experiments[experiment], []
        if experiment not in usual:
            usual[experiment] = run(unchanged)
        for value in (lower, higher):
            with copy.changed(path, name, value):
                varied.append(shown(run(build(copy, mixture))))
        row(
            *(f"`{name}` in {file}", f"{lower}, {copy.value(path, name)}, {higher}"),
            f"{experiment}: {', '.join(usual[experiment])}",
            *(varied[0], shown(usual[experiment]), varied[1]),
        )


if __name__ == "__main__":
    main(EXPERIMENTS, CONSTANTS)
