"""How much each empirical constant of src/prior matters. The library is rebuilt with it halved and
doubled, and then fits priors to Fashion-MNIST and recovers other garments with them."""

import tempfile
from pathlib import Path

import common
import numpy as np
from common import fashion, heading, planted, row
from rebuild import Copy

EXAMPLES, GARMENTS, SAMPLES = 2000, 40, 200
# The name, its file, and the flags of a prior on which it acts.
CONSTANTS = (
    ("scoring_noise", "fit/validation.c", "--kind mixture"),
    ("DEFAULT_RANK_MAX", "fit/mixture.c", "--kind mixture"),
    ("ROUNDS", "fit/kmeans.c", "--kind mixture"),
    ("least_amplitude", "mixture_denoiser.c", "--kind mixture"),
    ("FEW_CLUSTERS", "mixture_denoiser.c", "--clusters 8"),
    ("peak_rate", "fit/vae.c", "--kind vae"),
    ("resolution", "fit/autoencoder.c", "--kind vae"),
    ("least_amplitude", "network_denoiser.c", "--kind vae"),
    ("BANK_ROUNDS", "network_denoiser.c", "--kind vae"),
    ("STEPS_PER_ROUND", "network_denoiser.c", "--kind vae"),
)


def cosines(folder: Path, prior: Path) -> list[float]:
    return [
        planted(f"spike {folder}/data{i}.npy --truth {folder}/truth{i}.npy --prior", prior)[
            "cosine"
        ]
        for i in range(GARMENTS)
    ]


def fit(folder: Path, flags: str, name: str) -> Path:
    path = folder / f"{name}.safetensors"
    planted("prior fit", folder / "examples.npy", flags, "--out", path)
    return path


def main(folder: Path) -> None:
    copy = Copy(folder)
    common.BUILD = copy.build
    copy.make("planted_cli")
    images = fashion("train")
    np.save(folder / "examples.npy", images[:EXAMPLES])
    for i, image in enumerate(images[-GARMENTS:]):
        np.save(truth := folder / f"truth{i}.npy", image)
        drawn = f"--samples {SAMPLES} --seed {i} --out {folder}/data{i}.npy"
        planted("simulate spike --spike", truth, drawn)
    kinds = dict.fromkeys(flags for _, _, flags in CONSTANTS)
    priors = {flags: fit(folder, flags, str(number)) for number, flags in enumerate(kinds)}
    usual = {flags: np.array(cosines(folder, prior)) for flags, prior in priors.items()}

    title = "Mean cosine, and its change with its standard error"
    heading(title, "constant", "as it is", "halved", "doubled")
    for name, file, flags in CONSTANTS:
        path, changes = f"src/prior/{file}", []
        for factor in (0.5, 2):
            value = float(copy.value(path, name)) * factor
            with copy.changed(path, name, round(value) if name.isupper() else value):
                copy.make("planted_cli")
            prior = fit(folder, flags, "varied") if file.startswith("fit/") else priors[flags]
            gains = cosines(folder, prior) - usual[flags]
            changes.append(f"{gains.mean():+.3f} ({gains.std(ddof=1) / GARMENTS**0.5:.3f})")
        row(f"`{name}` in {file}", usual[flags].mean(), *changes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
