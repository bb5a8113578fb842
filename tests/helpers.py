"""Running the command line, and making data for it with NumPy alone."""

import itertools
import json
import os
import re
import resource
import shlex
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("PLANTED_BUILD", ROOT / "build"))
IS_SANITISED = b"__asan_init" in (BUILD / "planted").read_bytes()
# Opens the name of an option inside the library, and must be spelt out before a user sees it.
OPTION_MARK = "\ufdd0"
DATA = ROOT / "tests/data"
DECODER = ROOT / "examples/data/fashion_mlp.onnx"


def words(arguments):
    """Texts are split as a shell would split them; a Path stays whole."""
    return [
        word
        for item in arguments
        for word in (shlex.split(item) if isinstance(item, str) else [str(item)])
    ]


def execute(*arguments, **environment):
    command = [BUILD / "planted", *words(arguments)]
    environment = {**os.environ, **environment}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert OPTION_MARK not in done.stdout + done.stderr
    return done


def on_ranks(count, *arguments):
    command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(count)]
    # Open MPI keeps what it allocates.
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    command += [BUILD / "planted-mpi", *words(arguments), "--threads", "1", "--json"]
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=200)


def with_small_disk(limit, *arguments):
    """No file can grow past `limit` bytes."""
    return subprocess.run(
        [BUILD / "planted", *words(arguments)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )


def planted(*arguments, **environment):
    done = execute(*arguments, "--json", **environment)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report.pop("seconds") >= 0
    return report


def refusal(status, *arguments):
    done = execute(*arguments)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    # On a busy machine, lines of progress may come first.
    message = re.sub(r"\A([a-z ]+: \d+%.*\n)*", "", done.stderr)
    assert message.startswith("planted") and "Sanitizer" not in message
    return message


def cosine(a, b):
    a, b = np.ravel(a).astype(float), np.ravel(b).astype(float)
    return abs(a @ b) / np.linalg.norm(a) / np.linalg.norm(b)


def garments():
    images = np.load(DATA / "garments.npy").reshape(-1, 784).astype(float)
    return images / np.linalg.norm(images, axis=1, keepdims=True)


def wishart(rng, spike, samples):
    loadings = rng.standard_normal(samples)
    return np.outer(loadings, spike) + rng.standard_normal((samples, len(spike)))


def wigner(rng, spike, noise):
    entries = rng.standard_normal((len(spike), len(spike)))
    return np.outer(spike, spike) + noise * (entries + entries.T) / np.sqrt(2 * len(spike))


def recover(data, *flags):
    np.save("data.npy", data)
    report = planted("spike", "data.npy", "--out", "estimate.npy", *flags)
    return np.load("estimate.npy"), report


def relu_network(rng, widths):
    """Saves network.npz, and returns a unit spike from its range."""
    layers = [rng.standard_normal(pair[::-1]) for pair in itertools.pairwise(widths)]
    np.savez("network.npz", **{f"{5 * i}.weight": layer for i, layer in enumerate(layers)})
    spike = rng.standard_normal(widths[0])
    for layer in layers:
        spike = np.maximum(layer @ spike, 0)
    return spike / np.linalg.norm(spike)


def decode(prior, latents, *flags):
    np.save("latents.npy", latents)
    planted("prior", "sample", prior, "--latents", "latents.npy", "--out", "outputs.npy", *flags)
    return np.load("outputs.npy")


def gradient_error(prior):
    errors = subprocess.check_output([BUILD / "tests/gradient_error", prior], text=True).split()
    return np.max([float(error) for error in errors])


def write_table(x, y, path="table.csv"):
    names = ",".join([*(f"x{j + 1}" for j in range(x.shape[1])), "y"])
    np.savetxt(path, np.c_[x, y], "%.17g", ",", header=names, comments="")
    return path
