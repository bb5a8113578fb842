"""Decoders at batch 8: forward beside ONNX Runtime, and with the gradient beside PyTorch."""

import json
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from common import BUILD, fastest, heading, planted, row
from torch import nn

BATCH = 8


def dense() -> list[nn.Module]:
    return [nn.Linear(20, 256), nn.ReLU(), nn.Linear(256, 784), nn.Sigmoid()]


def transposed() -> list[nn.Module]:
    stem = [nn.Linear(20, 32 * 49), nn.ReLU(), nn.Unflatten(1, (32, 7, 7))]
    body = [nn.ConvTranspose2d(32, 16, 4, 2, 1), nn.BatchNorm2d(16), nn.ReLU()]
    return [*stem, *body, nn.ConvTranspose2d(16, 1, 4, 2, 1), nn.Sigmoid()]


def upsampling() -> list[nn.Module]:
    layers: list[nn.Module] = [nn.Linear(20, 32 * 64), nn.Unflatten(1, (32, 8, 8))]
    for before, after in [(32, 32), (32, 16)]:
        layers += [nn.Upsample(scale_factor=2), nn.Conv2d(before, after, 3, 1, 1), nn.ReLU()]
    return [*layers, nn.Conv2d(16, 3, 3, 1, 1), nn.Tanh()]


def dcgan() -> list[nn.Module]:
    layers: list[nn.Module] = [nn.Unflatten(1, (20, 1, 1)), nn.ConvTranspose2d(20, 256, 4)]
    for before, after in [(256, 128), (128, 64), (64, 32), (32, 3)]:
        layers += [nn.BatchNorm2d(before), nn.ReLU(), nn.ConvTranspose2d(before, after, 4, 2, 1)]
    return [*layers, nn.Tanh()]


DECODERS = {
    "dense, 20-256-784": dense,
    "transposed convolutions, 28 x 28": transposed,
    "upsampling and convolutions, 3 x 32 x 32": upsampling,
    "DCGAN, 3 x 64 x 64": dcgan,
}


def for_a_second(work: Callable[[], object]) -> float:
    return fastest(work, int(1 / fastest(work)[0]) + 1)[0]


def with_torch(module: nn.Module, latents: torch.Tensor) -> float:
    """The faster of its two memory layouts. Only the latents get a gradient."""

    def both_ways(cotangents: torch.Tensor) -> object:
        return torch.autograd.grad(module(latents), latents, cotangents)

    module.requires_grad_(False)
    latents.requires_grad_()
    seconds = []
    for layout in (torch.contiguous_format, torch.channels_last):
        module.to(memory_format=layout)
        seconds.append(for_a_second(partial(both_ways, torch.randn_like(module(latents)))))
    return min(seconds)


def main(folder: Path) -> None:
    columns = ("forward", "ONNX Runtime", "gain", "with gradient", "PyTorch", "gain")
    heading("Decoders at batch 8, in microseconds", "decoder", *columns)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    path = folder / "decoder.onnx"
    for name, layers in DECODERS.items():
        module, latents = nn.Sequential(*layers()).eval(), torch.randn(BATCH, 20)
        torch.onnx.export(module, (latents,), path, input_names=["z"], dynamo=False)
        run = partial(
            onnxruntime.InferenceSession(path, settings).run, None, {"z": latents.numpy()}
        )
        np.save(folder / "z.npy", latents.numpy())
        planted(f"prior sample {path} --latents {folder}/z.npy --out {folder}/g.npy")
        np.testing.assert_allclose(np.load(folder / "g.npy").ravel(), run()[0].ravel(), atol=1e-5)
        ours = json.loads(subprocess.check_output([BUILD / "bench_decoder", path]))
        cells: list[object] = []
        for key, peer in [
            ("forward", for_a_second(run)),
            ("gradient", with_torch(module, latents)),
        ]:
            cells += [1e6 * ours[key], 1e6 * peer, f"{peer / ours[key]:.1f}x"]
        row(name, *cells)


if __name__ == "__main__":
    warnings.simplefilter("ignore", DeprecationWarning)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
