"""Fitting priors on two threads, beside scikit-learn and PyTorch."""

import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from common import fashion, fastest, fastest_report, heading, planted, row
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from torch import nn

Floats = NDArray[np.float32]


def with_scikit_learn(images: Floats, clusters: int, rank: int) -> float:
    """With as few rounds of k-means as planted takes."""
    start = time.perf_counter()
    labels = KMeans(clusters, n_init=1, max_iter=15, random_state=0).fit_predict(images)
    for members in (images[labels == cluster] for cluster in range(clusters)):
        PCA(min(rank, len(members)), svd_solver="randomized", iterated_power=2).fit(members)
    return time.perf_counter() - start


def torch_epoch(images: Floats) -> float:
    """The same layers, loss and batch, and the same 58,000 training rows."""
    encoder = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 40))
    decoder = nn.Sequential(nn.Linear(20, 256), nn.ReLU(), nn.Linear(256, 784), nn.Softplus())
    adam = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], 1e-3, fused=True)
    examples = 28 * torch.from_numpy(images[:58000])
    torch.set_flush_denormal(True)

    def epoch() -> None:
        for rows in torch.randperm(len(examples)).split(128):
            batch = examples[rows]
            mean, log_spread = encoder(batch).chunk(2, dim=1)
            spread = log_spread.exp()
            decoded = decoder(mean + spread * torch.randn_like(mean))
            miss = nn.functional.mse_loss(decoded, batch, reduction="sum") / (2 * 0.784)
            adam.zero_grad()
            (miss + ((mean**2 + spread**2) / 2 - log_spread).sum()).backward()
            adam.step()

    return fastest(epoch, 2)[0]


def main(folder: Path) -> None:
    images, examples, mixture = (
        fashion("train"),
        folder / "examples.npy",
        folder / "mixture.safetensors",
    )
    np.save(examples, images)
    heading("Priors from 60,000 images, two threads", "work", "planted, s", "peer", "peer, s")
    fit = fastest_report("prior", "fit", examples, "--out", mixture, repeats=2)
    peer = min(with_scikit_learn(images, fit["clusters"], fit["rank"]) for _ in range(2))
    row(
        f"mixture, {fit['clusters']} clusters of rank {fit['rank']}",
        fit["seconds"],
        "scikit-learn",
        peer,
    )
    vae = planted(f"prior fit {examples} --kind vae --epochs 4 --out {folder}/vae.safetensors")
    row("one VAE epoch", vae["seconds"] / 4, "PyTorch", torch_epoch(images))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
