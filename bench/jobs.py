"""Every job as users run it, whole process: by threads, by kernels, and at ten times the size."""

import tempfile
from pathlib import Path

from common import ROOT, Report, heading, planted, row

DENSE, CONVOLUTIONAL = (ROOT / f"examples/data/fashion_{kind}.onnx" for kind in ("mlp", "conv"))
SGD = "sgd --link hermite2 --steps"


def jobs(folder: Path, scale: int) -> dict[str, str]:
    """Each job's command. The size in its name is multiplied by `scale`."""
    garments, paper, wigner, table, examples = (
        folder / f"{name}{scale}.npy"
        for name in ("garments", "paper", "wigner", "table", "examples")
    )
    network, model, sheet = (
        folder / "net.safetensors",
        folder / "model.json",
        table.with_suffix(".csv"),
    )
    draw_paper = f"simulate spike --network 30,250,1700 --samples {2000 * scale} --out {paper}"
    draw_table = f"simulate index --link tanh --dim 20 --label-noise 0.1 --samples {20_000 * scale}"
    side = round(1000 * scale**0.5)
    for command in [
        f"simulate spike --prior {DENSE} --samples {200 * scale} --out {garments}",
        f"{draw_paper} --save-prior {network}",
        f"simulate spike --network 5,{side} --model wigner --noise 0.5 --out {wigner}",
        f"{draw_table} --out {table}",
        f"{draw_table} --out {sheet}",
        f"index {sheet} --target y --out {model}",
        f"prior sample {DENSE} --count {2000 * scale} --out {examples}",
    ]:
        planted(command)
    fit = f"prior fit {examples} --out {folder}/prior.safetensors"
    return {
        "spike, dense decoder, 200 rows": f"spike {garments} --prior {DENSE}",
        "spike, convolutional decoder, 200 rows": f"spike {garments} --prior {CONVOLUTIONAL}",
        "spike, ReLU network, 2000 rows": f"spike {paper} --prior {network}",
        "spike, Wigner, no prior, 10^6 entries": f"spike {wigner} --model wigner",
        "simulate spike, 2000 rows": draw_paper,
        "prior fit, 2000 examples": fit,
        "prior fit, VAE, 2000 examples": f"{fit} --kind vae --epochs 10",
        "index, 20,000 rows": f"index {table} --target y",
        "index, SGD, 20,000 rows": f"index {table} --target y --method sgd --link tanh",
        "predict, CSV, 20,000 rows": f"predict {model} {sheet} --out {folder}/out.npy",
        "sgd, full, d = 100": f"{SGD} 100000 --trials 64 --engine full --dim {100 * scale}",
        "sgd, cube, d = 100": f"{SGD} 100000 --trials 64 --inputs cube --dim {100 * scale}",
        "sgd, reduced, 10^6 steps": f"{SGD} {10**6 * scale} --trials 64 --dim 1000",
        "landscape index, d = 100": f"landscape index --link relu --dim {100 * scale}",
    }


def quickest(*variants: tuple[str, int, str]) -> list[Report]:
    """For each command, threads and kernels. They take turns, so a slow spell meets them all."""
    rounds = [
        [
            planted(command, "--threads", threads, PLANTED_KERNELS=kernels)
            for command, threads, kernels in variants
        ]
        for _ in range(7)
    ]
    return [min(runs, key=lambda report: report["wall"]) for runs in zip(*rounds, strict=True)]


def main(folder: Path) -> None:
    usual, larger = jobs(folder, 1), jobs(folder, 10)
    columns = ("ms", "MB", "two threads, gain", "AVX2, cost", "ten times: time", "MB")
    heading("Whole process, on one thread unless stated", "job", *columns)
    for name, command in usual.items():
        one, two, avx2, tenfold = quickest(
            (command, 1, ""), (command, 2, ""), (command, 1, "avx2"), (larger[name], 1, "")
        )
        ratios = (
            one["wall"] / two["wall"],
            avx2["wall"] / one["wall"],
            tenfold["wall"] / one["wall"],
        )
        cells = (f"{ratio:.2f}x" for ratio in ratios)
        row(name, 1e3 * one["wall"], one["memory"], *cells, tenfold["memory"])
    (start,) = quickest(("plan spike --length 100 --latent-dim 5", 1, ""))
    print(f"\nStarting and ending alone: {1e3 * start['wall']:.1f} ms, {start['memory']:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
