"""Every job as users run it, whole process: on two threads, and at ten times the size."""

import tempfile
from pathlib import Path

import numpy as np
from common import ROOT, Report, heading, planted, row

DENSE, CONVOLUTIONAL = (ROOT / f"examples/data/fashion_{kind}.onnx" for kind in ("mlp", "conv"))
GARMENTS = f"--spike {ROOT}/examples/data/garments.npy --amplitudes 3,2.5,2"
SGD = "sgd --link hermite2 --steps"


def jobs(folder: Path, scale: int) -> dict[str, str]:
    """Each job's command. The size in its name is multiplied by `scale`."""
    garments, paper, wigner, table, examples, several, drifting, terms, noise, field = (
        folder / f"input{number}_{scale}.npy" for number in range(10)
    )
    rng = np.random.default_rng(0)
    white = rng.standard_normal((2000 * scale, 501), np.float32)
    np.save(drifting, white[:, 1:] + white[:, :-1] / 2)
    np.save(noise, white[:, :51])
    np.save(field, np.c_[white[: 200 * scale, 1:], np.tanh(white[: 200 * scale, 200:250].mean(1))])
    x = rng.standard_normal((5000 * scale, 21))
    np.save(terms, np.c_[x[:, 1:], np.tanh(x[:, 1]) + x[:, 2] * x[:, 3] + x[:, 0]])
    network, model, sheet = (
        folder / "net.safetensors",
        folder / "model.json",
        table.with_suffix(".csv"),
    )
    draw_paper = f"simulate spike --network 30,250,1700 --samples {2000 * scale} --out {paper}"
    draw_table = f"simulate index --link tanh --dim 20 --label-noise 0.6 --samples {20_000 * scale}"
    side = round(1000 * scale**0.5)
    for command in [
        f"simulate spike --prior {DENSE} --samples {200 * scale} --out {garments}",
        f"{draw_paper} --save-prior {network}",
        f"simulate spike --network 5,{side} --model wigner --noise 0.5 --out {wigner}",
        f"{draw_table} --out {table}",
        f"{draw_table} --out {sheet}",
        f"index {sheet} --target y --out {model}",
        f"prior sample {DENSE} --count {2000 * scale} --out {examples}",
        f"simulate spike {GARMENTS} --samples {2000 * scale} --out {several}",
    ]:
        planted(command)
    fit = f"prior fit {examples} --out {folder}/prior.safetensors"
    return {
        "spike, dense decoder, 200 rows": f"spike {garments} --prior {DENSE}",
        "spike, convolutional decoder, 200 rows": f"spike {garments} --prior {CONVOLUTIONAL}",
        "spike, ReLU network, 2000 rows": f"spike {paper} --prior {network}",
        "spike, Wigner, no prior, 10^6 entries": f"spike {wigner} --model wigner",
        "spike, no prior, correlated noise, 2000 rows": f"spike {drifting}",
        "spike, three found and denoised, 2000 rows": (
            f"spike {several} --components auto --denoised {folder}/clean.npy"
        ),
        "simulate spike, 2000 rows": draw_paper,
        "prior fit, 2000 examples": fit,
        "prior fit, VAE, 2000 examples": f"{fit} --kind vae --epochs 10",
        "index, 20,000 rows": f"index {table} --target y",
        "index, noise alone, 2000 rows": f"index {noise} --target y",
        "index, several indices, 5000 rows": f"index {terms} --target y --indices auto",
        "index, a smooth field of 500, 200 rows": f"index {field} --target y --structure smooth",
        "index, SGD, 20,000 rows": f"index {table} --target y --method sgd --link tanh",
        "predict, CSV, 20,000 rows": f"predict {model} {sheet} --out {folder}/out.npy",
        "sgd, full, d = 100": f"{SGD} 100000 --trials 64 --engine full --dim {100 * scale}",
        "sgd, cube, d = 100": f"{SGD} 100000 --trials 64 --inputs cube --dim {100 * scale}",
        "sgd, reduced, 10^6 steps": f"{SGD} {10**6 * scale} --trials 64 --dim 1000",
        "two-layer, 10^5 steps": f"two-layer --teacher z1*z2 --dim 100 --steps {10**5 * scale}",
        "landscape index, d = 100": f"landscape index --link relu --dim {100 * scale}",
    }


def quickest(*variants: tuple[str, int]) -> list[Report]:
    """For each command and its threads. They take turns, so a slow spell meets them all."""
    rounds = [
        [planted(command, "--threads", threads) for command, threads in variants] for _ in range(3)
    ]
    return [min(runs, key=lambda report: report["wall"]) for runs in zip(*rounds, strict=True)]


def large_tables(folder: Path) -> None:
    heading("A single index, tanh, noise equal to signal", "table", "ms", "two threads, gain")
    rng, command = np.random.default_rng(0), f"index {folder}/large.npy --target y"
    for rows, columns in [(400_000, 50), (50_000, 200), (4000, 500)]:
        x = rng.standard_normal((rows, columns))
        signal = np.tanh(x.sum(1) / columns**0.5)
        np.save(folder / "large.npy", np.c_[x, rng.normal(signal, signal.std())])
        one, two = quickest((command, 1), (command, 2))
        row(f"{rows} x {columns}", 1e3 * one["wall"], f"{one['wall'] / two['wall']:.2f}x")


def main(folder: Path) -> None:
    usual, larger = jobs(folder, 1), jobs(folder, 10)
    columns = ("ms", "MB", "two threads, gain", "ten times: time", "MB")
    heading("Whole process, on one thread unless stated", "job", *columns)
    for name, command in usual.items():
        one, two, tenfold = quickest((command, 1), (command, 2), (larger[name], 1))
        ratios = one["wall"] / two["wall"], tenfold["wall"] / one["wall"]
        cells = (f"{ratio:.2f}x" for ratio in ratios)
        row(name, 1e3 * one["wall"], one["memory"], *cells, tenfold["memory"])
    (start,) = quickest(("plan spike --length 100 --latent-dim 5", 1))
    print(f"\nStarting and ending alone: {1e3 * start['wall']:.1f} ms, {start['memory']:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
        large_tables(Path(scratch))
