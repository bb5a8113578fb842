"""The paper's spike problem beside SciPy and PyTorch, and a data pass beside a bare read."""

import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from common import BUILD, fastest, fastest_report, heading, planted, recovery_seconds, row
from numpy.typing import NDArray
from scipy.optimize import minimize

Floats = NDArray[np.float32]
WIDTHS, SAMPLES, DRAWS = (30, 250, 1700), 2000, 5


def draw(rng: np.random.Generator) -> tuple[Floats, Floats, Floats, Floats]:
    first, second = (
        rng.standard_normal((outputs, inputs), np.float32) * (2 / outputs) ** 0.5
        for inputs, outputs in (WIDTHS[:2], WIDTHS[1:])
    )
    spike = np.maximum(
        second @ np.maximum(first @ rng.standard_normal(WIDTHS[0], np.float32), 0), 0
    )
    spike /= np.linalg.norm(spike)
    data = rng.standard_normal((SAMPLES, WIDTHS[2]), np.float32)
    return first, second, spike, data + np.outer(rng.standard_normal(SAMPLES, np.float32), spike)


def start() -> Floats:
    point = np.random.default_rng(1).standard_normal(WIDTHS[0], np.float32)
    return np.asarray(point / np.linalg.norm(point))


def with_scipy(first: Floats, second: Floats, data: Floats) -> Floats:
    """Told the noise and the amplitude, and stopped as soon as its error allows."""

    def objective(x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        hidden = np.maximum(first @ x.astype(np.float32), 0)
        g = np.maximum(second @ hidden, 0)
        image, energy = (data @ g) @ data / SAMPLES - g, g @ g
        gradient = ((((energy * g - image) * (g > 0)) @ second) * (hidden > 0)) @ first
        return float(energy**2 / 4 - g @ image / 2), gradient.astype(np.float64)

    runs = (
        minimize(objective, sign * start(), jac=True, method="L-BFGS-B", options={"ftol": 1e-5})
        for sign in (1, -1)
    )
    best = min(runs, key=lambda run: run.fun).x.astype(np.float32)
    return np.asarray(np.maximum(second @ np.maximum(first @ best, 0), 0))


def with_torch(first: Floats, second: Floats, data: Floats) -> Floats:
    """Algorithm 1: 400 steps of 0.25 from both starts in one batch, with M formed once."""
    w1, w2, samples = map(torch.from_numpy, (first, second, data))
    m = samples.T @ samples / SAMPLES - torch.eye(WIDTHS[2])
    x = torch.from_numpy(np.stack([start(), -start()])).requires_grad_()
    for _ in range(400):
        g = torch.relu(torch.relu(x @ w1.T) @ w2.T)
        with torch.no_grad():
            image, energy = g @ m, (g * g).sum(1, keepdim=True)
        (gradient,) = torch.autograd.grad(g, x, energy * g - image)
        with torch.no_grad():
            x -= 0.25 * gradient
    values = energy[:, 0] ** 2 / 4 - (g * image).sum(1) / 2
    return np.asarray(g[values.argmin()].detach().numpy())


def recoveries(folder: Path) -> None:
    seen: dict[str, list[tuple[float, float]]] = {
        "planted mm": [],
        "planted mm, first call in a process": [],
        "SciPy L-BFGS": [],
        "PyTorch Algorithm 1": [],
    }
    for seed in range(DRAWS):
        first, second, spike, data = draw(np.random.default_rng(seed))
        np.savez(folder / "net.npz", w1=first, w2=second)
        np.save(folder / "data.npy", data)
        files = folder / "data.npy", folder / "net.npz"
        flags = f"--method mm --threads 1 --out {folder}/y.npy"
        report = fastest_report("spike", files[0], "--prior", files[1], flags)
        results = [
            (recovery_seconds("mm", *files), np.load(folder / "y.npy")),
            (report["seconds"], np.load(folder / "y.npy")),
            fastest(partial(with_scipy, first, second, data)),
            fastest(partial(with_torch, first, second, data), 1),
        ]
        for runs, (seconds, estimate) in zip(seen.values(), results, strict=True):
            runs.append((1e3 * seconds, float(np.linalg.norm(estimate - spike))))
    heading("Spike on a 30-250-1700 network, N = 2000", "solver", "ms", "error", "against mm")
    means = {name: np.mean(runs, axis=0) for name, runs in seen.items()}
    for name, (milliseconds, error) in means.items():
        row(name, milliseconds, error, f"{milliseconds / means['planted mm'][0]:.1f}x")


def large_data(folder: Path) -> None:
    times = json.loads(subprocess.check_output([BUILD / "bench_data_pass"]))
    data, network = folder / "large.npy", folder / "large.safetensors"
    planted(
        f"simulate spike --network 30,250,8192 --samples 20000 --out {data} --save-prior {network}"
    )
    report = fastest_report("spike", data, "--prior", network, "--method", "mm", "--threads", 1)
    heading("20,000 x 8192 samples (655 MB)", "work", "ms", "against a bare read")
    for name, seconds in [
        ("bare read", times["read"]),
        ("data pass", times["pass"]),
        ("mm, all told", report["seconds"]),
    ]:
        row(name, 1e3 * seconds, f"{seconds / times['read']:.2f}x")
    print(f"\nPeak memory of mm: {report['memory']:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        recoveries(Path(scratch))
        large_data(Path(scratch))
