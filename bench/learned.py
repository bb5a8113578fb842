"""Accuracy, power and honesty of learned priors, and of several spikes under a decoder."""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import structures
from common import ROOT, Report, heading, planted, row

DRAWS, NULL_DRAWS, UNMIXING_DRAWS = 100, 500, 30
SPIKES: dict[str, tuple[structures.Kind, int, float]] = {
    "Garment, 28 x 28": (structures.garment, 200, 1),
    "The same, clearer": (structures.garment, 800, 2),
    "Four peaks in 300": (structures.peaks, 100, 1.4),
    "Seven steps in 500": (structures.steps, 200, 1.1),
    "A tone of 400": (structures.tone, 100, 1.9),
    "20 entries of 1000": (structures.sparse, 200, 1.5),
    "Non-negative, 600": (structures.nonneg, 200, 1.6),
    "Two values, 300": (structures.two_values, 200, 2.2),
    "Unstructured, 500": (structures.unstructured, 200, 1.5),
}


def recover(
    folder: Path, drawn: tuple[structures.Array, structures.Array], *flags: object
) -> Report:
    np.save(folder / "data.npy", drawn[0].astype("f4"))
    np.save(folder / "truth.npy", drawn[1])
    return planted("spike", folder / "data.npy", "--truth", folder / "truth.npy", *flags)


def mean(reports: list[Report], key: str) -> str:
    """A report whose method is PCA gives PCA's figures as its own."""
    return f"{np.mean([r.get(key, r[key.removeprefix('pca_')]) for r in reports]):.2f}"


def share_below(reports: list[Report], key: str, level: float = 0.05) -> str:
    return f"{np.mean([r[key] is not None and r[key] < level for r in reports]):.1%}"


def one_spike(folder: Path) -> None:
    columns = "cosine", "PCA's", "power", "the top eigenvalue's", "of findings: cosine, predicted"
    heading("One spike, no prior", "spike", "N", "amplitude", *columns, "usual structure")
    for name, (kind, rows, amplitude) in SPIKES.items():
        reports = [
            recover(folder, structures.draw(kind, rows, (amplitude,), seed))
            for seed in range(1000, 1000 + DRAWS)
        ]
        found = [report for report in reports if report["verdict"] == "found"]
        row(
            *(name, rows, amplitude, mean(reports, "cosine"), mean(reports, "pca_cosine")),
            *(
                share_below(reports, key).replace(".0", "")
                for key in ("p_value", "eigenvalue_p_value")
            ),
            f"{mean(found, 'cosine')}, {mean(found, 'predicted_cosine')}",
            Counter(report["structure"] for report in reports).most_common(1)[0][0],
        )


def false_alarms(folder: Path) -> None:
    heading("False alarms", "data", "at 0.05", "at 0.01")
    for name, amplitudes in (("noise alone", (0.0,)), ("a second beside four peaks", (2.5,))):
        count = 1 + (amplitudes[0] > 0)
        draws = (structures.draw(structures.peaks, 100, amplitudes, s) for s in range(NULL_DRAWS))
        last = [{"p": recover(folder, d, "--components", count)["p_values"][-1]} for d in draws]
        row(name, share_below(last, "p"), share_below(last, "p", 0.01))


def several_garments(folder: Path) -> None:
    columns = "with the decoder: each", "PCA's", "of findings: cosine, predicted"
    heading("Overlapping garments", "amplitudes", "N", *columns, "without a prior: span", "PCA's")
    decoder = ROOT / "examples/data/fashion_mlp.onnx"
    for rows, amplitudes in ((200, (1.5, 1.2)), (400, (4, 3, 2)), (800, (3, 3, 2.5, 2, 2))):
        draws = [
            structures.draw(structures.garment, rows, amplitudes, seed)
            for seed in range(1000, 1000 + UNMIXING_DRAWS)
        ]
        apart, alone = (
            [recover(folder, each, "--components", len(amplitudes), *flags) for each in draws]
            for flags in (("--prior", decoder), ())
        )
        pairs = np.concatenate([np.c_[r["cosines"], r["predicted_cosines"]] for r in apart])
        row(
            *(
                ", ".join(map(str, amplitudes)),
                rows,
                mean(apart, "cosine"),
                mean(apart, "pca_cosine"),
            ),
            ", ".join(f"{figure:.2f}" for figure in pairs[pairs[:, 1] > 0].mean(axis=0)),
            *(mean(alone, "span_cosine"), mean(alone, "pca_span_cosine")),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for table in (one_spike, false_alarms, several_garments):
            table(Path(scratch))
