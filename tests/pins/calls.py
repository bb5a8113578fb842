"""A spread of command-line calls, whose reports the tests in this folder compare with stored ones.

The calls of a group run in order in one folder, so that a call can read what an earlier one wrote.
"""

import json
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
from helpers import DATA, ROOT

GARMENTS = "simulate spike --spike data/garment.npy --amplitude 1.2 --samples 120"
DECODER = "--prior data/fashion_mlp.onnx"
NETWORK = "--prior net.safetensors --truth y.npy"
SPECTRA = "simulate spike --spike data/spectrum.npy --samples 80 --amplitude 2"
SGD = "sgd --dim 20 --trials 3 --steps 400"

CALLS = {
    "spike": [
        f"{GARMENTS} --out garments.npy --truth garment.npy",
        "spike garments.npy --out estimate.npy --uncertainty error.npy",
        f"spike garments.npy {DECODER} --truth garment.npy --out estimate.npy",
        f"spike garments.npy {DECODER} --method map --iterations 5 --starts 2",
        "spike garments.npy --method sparse --sparsity 100 --no-center --noise 1",
        "simulate spike --network 5,40,160 --samples 400 --out rows.npy --truth y.npy"
        " --save-prior net.safetensors --amplitude 2",
        f"spike rows.npy {NETWORK} --compare",
        f"spike rows.npy {NETWORK} --method descent --step 0.05 --iterations 20",
        "simulate spike --prior net.safetensors --model wigner --noise 0.3 --out h.npy"
        " --truth y.npy",
        f"spike h.npy {NETWORK} --model wigner",
    ],
    "noise": [
        f"{SPECTRA} --correlation 0.7 --row-spread 0.5 --out rows.npy --background blank.npy",
        "spike rows.npy --out estimate.npy",
        "spike rows.npy --background blank.npy --noise-model stationary --row-noise uneven",
        f"{SPECTRA} --column-spread 0.5 --missing-share 0.1 --gap-length 3 --out holes.npy",
        "spike holes.npy --truth data/spectrum.npy",
        f"{SPECTRA} --noise-law student:4 --out tails.npy",
        "spike tails.npy --keep-outliers --column-noise even",
        "spike data/eeg_trials.npy --strength steady --out estimate.npy",
        "spike data/eeg_trials.npy --strength steady --background data/eeg_controls.npy",
    ],
    "prior": [
        "prior fit data/spectra.npy --clusters 2 --rank 3 --out mixture.safetensors",
        "prior info mixture.safetensors",
        "prior sample mixture.safetensors --count 3 --out draws.npy",
        f"{SPECTRA} --out rows.npy",
        "spike rows.npy --prior mixture.safetensors --out estimate.npy",
        "prior fit data/spectra.npy --kind vae --latent-dim 3 --hidden 16 --epochs 2"
        " --out vae.safetensors",
        "prior fit data/spectra.npy --clusters 2 --rank 2 --shifts 1 --hold-out runs"
        " --out shifted.safetensors",
        "prior info data/fashion_conv.onnx",
        "prior sample stored/fashion_mlp.safetensors --activations relu,sigmoid --count 2"
        " --out draws.npy",
    ],
    "index": [
        "index data/airquality_raw.csv --target Ozone --out ozone.json",
        "predict ozone.json data/airquality_raw.csv --level 0.8",
        "index data/airquality_raw.csv --target Ozone --family poisson --ignore Temp",
        "index data/airquality_raw.csv --target Ozone --method sir --columns Wind,Temp --no-screen",
        "simulate index --link square --dim 6 --samples 500 --label-noise 0.3 --out even.csv",
        "index even.csv --target y",
        "index even.csv --target y --method phd",
        "index even.csv --target y --link square",
        "index even.csv --target y --link square --method sgd --step 0.005",
        "simulate index --link linear --inputs cube --dim 4 --samples 200 --label-noise 30"
        " --out noise.csv",
        "index noise.csv --target y",
        "simulate index --link tanh --dim 80 --samples 60 --direction axis --label-noise 0.05"
        " --out wide.csv",
        "index wide.csv --target y",
        "index data/airquality_raw.csv --target Ozone --input-transform auto",
    ],
    "sgd": [
        f"{SGD} --link hermite2 --records 5",
        f"{SGD} --link relu --engine full --inputs cube --track-sparsity --direction axis",
        f"{SGD} --link tanh --student linear --step 0.01 --later-step 0.005 --label-noise 0.1"
        " --clip 1 --start-overlap 0.1 --first-trial 4 --stop strong",
        f"{SGD} --link hermite3 --smoothing auto --batch 4 --schedule 1/(1+t/99)",
        f"{SGD} --link sign --student tanh --reuse --engine full --correlation 0.5",
        "sgd --link relu --data data/spectra.npy --input-noise 0.5 --trials 3 --steps 400",
        "two-layer --teacher tanh(z1)+tanh(z2) --dim 20 --trials 3 --steps 400 --records 3",
    ],
    "theory": [
        "landscape index --link hermite3 --dim 30 --points 7",
        "landscape index --link gegenbauer4 --inputs sphere --dim 20 --points 5",
        "landscape index --link abs --inputs cube --dim 10 --points 5 --samples 4000",
        "landscape spike --network 4,30,90 --points 5 --reach 1.5 --pairs 10",
        "plan sgd --link hermite3 --dim 100 --confidence 0.9",
        "plan two-layer --teacher tanh(z1) --dim 100 --steps 500 --records 3",
        "plan spike --length 1700 --latent-dim 30 --error 0.2",
        f"plan spike {DECODER} --model wigner --amplitude 2 --noise 3",
    ],
    "sweep": [f"sweep {name}.json --out {name}" for name in ("sgd", "spike", "index")],
}

SWEEPS = {
    "sgd": {"fixed": {"link": "hermite2", "steps": 300}, "grid": {"dim": [10, 20]}},
    "spike": {
        "fixed": {"network": "3,20,60", "amplitude": 2},
        "grid": {"samples": [100, 3000], "method": ["auto", "pca"]},
    },
    "index": {
        "fixed": {"link": "tanh", "dim": 4, "label-noise": 0.2},
        "grid": {"samples": [200], "known-link": [False, True]},
    },
}


def prepare():
    """Fills the working folder with what the calls read."""
    Path("data").symlink_to(ROOT / "examples/data")
    Path("stored").symlink_to(DATA)
    for name, spec in SWEEPS.items():
        Path(f"{name}.json").write_text(json.dumps({"experiment": name, "trials": 3, **spec}))


def run(program, call):
    """The call's JSON report, or None if the program refuses it."""
    # The portable kernels run everywhere, and so round most nearly alike.
    environment = {**os.environ, "PLANTED_KERNELS": "portable"}
    command = [program, *shlex.split(call), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    return json.loads(done.stdout) if done.returncode == 0 else None


def fingerprints(call):
    """The length of each array that the call wrote, and its projection on a fixed direction."""
    words, found = shlex.split(call), {}
    for flag in ("--out", "--uncertainty"):
        path = Path(words[words.index(flag) + 1] if flag in words else "")
        if path.suffix == ".npy":
            values = np.load(path)
        elif path.is_dir() and path.name:
            values = np.genfromtxt(path / "summary.csv", delimiter=",", skip_header=1)
        else:
            continue
        values = np.nan_to_num(values.ravel().astype(float))
        values = values[np.abs(values) < 1e9]  # a sweep's seeds would drown the rest
        found[flag] = [np.linalg.norm(values), values @ np.cos(np.arange(len(values)) ** 2)]
    return found
