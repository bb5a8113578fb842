"""A sweep on two threads and two ranks, and a matrix too large to hold."""

import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from common import BUILD, environment, heading, planted, row

MPIRUN = "mpirun --allow-run-as-root --oversubscribe -n 2"
SPEC = {
    "experiment": "sgd",
    "trials": 64,
    "fixed": {"link": "hermite2", "steps": 200_000},
    "grid": {"dim": [25, 100, 400, 1600], "inputs": ["gaussian", "cube"]},
}


def scaling(folder: Path) -> None:
    (folder / "spec.json").write_text(json.dumps(SPEC))
    sweep = f"sweep {folder}/spec.json --out {folder}/out --quiet --threads"
    commands = {
        "one thread": f"{BUILD}/planted {sweep} 1",
        "two threads": f"{BUILD}/planted {sweep} 2",
        "two ranks": f"{MPIRUN} {BUILD}/planted-mpi {sweep} 1",
    }
    best = dict.fromkeys(commands, float("inf"))
    for _ in range(2):
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(command.split(), check=True, env=environment())
            best[name] = min(best[name], time.perf_counter() - start)
            shutil.rmtree(folder / "out")
    heading("A sweep with cells of very unequal cost, whole process", "on", "s", "gain")
    for name, seconds in best.items():
        row(name, seconds, f"{best['one thread'] / seconds:.2f}x")


def streaming(folder: Path) -> None:
    data, network, truth = folder / "data.npy", folder / "net.safetensors", folder / "y.npy"
    outputs = f"--out {data} --save-prior {network} --truth {truth}"
    planted("simulate spike --network 30,250,8192 --samples 125000", outputs)
    heading("A matrix of 4.1 GB, streamed", "method", "s", "passes", "peak MB", "cosine")
    for method in ("auto", "mm"):
        report = planted(f"spike {data} --prior {network} --method {method} --out {folder}/g.npy")
        found = np.load(folder / "g.npy")
        cosine = found @ np.load(truth) / np.linalg.norm(found)
        row(method, report["seconds"], report["data_passes"], report["memory"], f"{cosine:.4f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        scaling(Path(scratch))
        streaming(Path(scratch))
