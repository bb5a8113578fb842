"""Every spike method on 50 Fashion-MNIST test images, and the test's false alarms and power."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import ROOT, fashion, fashion_file, heading, planted, row

IMAGES, NULL_DRAWS = 50, 400
SETTINGS = {
    "N = 100": ("wishart", "--samples", 100),
    "N = 200": ("wishart", "--samples", 200),
    "N = 800, amplitude 2": ("wishart", "--samples", 800, "--amplitude", 2),
    "Wigner, noise 2": ("wigner", "--noise", 2),
}
DECODER = ROOT / "examples/data/fashion_mlp.onnx"


def main(folder: Path) -> None:
    data, truth = folder / "data.npy", folder / "truth.npy"
    priors = {kind: folder / f"{kind}.safetensors" for kind in ("mixture", "vae")}
    for kind, path in priors.items():
        planted("prior", "fit", fashion_file("train"), "--kind", kind, "--out", path)
    cosines: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed, image in enumerate(fashion("t10k")[:IMAGES]):
        np.save(truth, image)
        for name, (model, *flags) in SETTINGS.items():
            planted(
                f"simulate spike --spike {truth} --model {model} --seed {seed} --out {data}", *flags
            )
            task = ("spike", data, "--model", model, "--truth", truth, "--prior")
            for kind, path in priors.items():
                cosines[f"`amp`, fitted {kind}"][name].append(planted(*task, path)["cosine"])
            report = planted(*task, DECODER, "--compare")
            for position, entry in enumerate(report["comparison"]):
                cosines[f"`{entry['method']}`" if position else "`amp`, example decoder"][
                    name
                ].append(entry["cosine"])
            cosines["predicted for the example decoder"][name].append(report["predicted_cosine"])
            cosines["share with p < 0.05"][name].append(report["p_value"] < 0.05)
            cosines["the same, from the top eigenvalue alone"][name].append(
                report["eigenvalue_p_value"] < 0.05
            )
    heading("Mean cosine with the truth", "method", *SETTINGS)
    for method, by_setting in cosines.items():
        row(method, *(f"{np.mean(by_setting[name]):.3f}" for name in SETTINGS))

    alarms = 0
    for seed in range(NULL_DRAWS):
        np.save(data, np.random.default_rng(seed).standard_normal((200, 784), np.float32))
        alarms += planted("spike", data, "--prior", priors["mixture"])["p_value"] < 0.05
    print(f"\nFalse alarms on pure noise: {alarms} of {NULL_DRAWS}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
