"""Priors from PyTorch modules, against PyTorch's own outputs."""

import pickle

import numpy as np
import planted
import pytest
import torch
from torch import nn


def dense():
    return nn.Sequential(nn.Linear(5, 16), nn.ReLU(), nn.Linear(16, 30), nn.Sigmoid())


class AsImage(nn.Module):
    def forward(self, x):
        return x.reshape(-1, 2, 4, 4)


def convolutional():
    stem = [nn.Linear(5, 32), AsImage(), nn.BatchNorm2d(2), nn.Dropout()]
    return nn.Sequential(*stem, nn.ConvTranspose2d(2, 1, 4, 2, 1), nn.Tanh()).double()


class OfOneClass(nn.Module):
    """Its label is sized by the batch."""

    def __init__(self):
        super().__init__()
        self.embed, self.layers = (
            nn.Embedding(10, 3),
            nn.Sequential(nn.Linear(8, 12), nn.LayerNorm(12)),
        )

    def forward(self, z):
        labels = torch.full((len(z),), 7, dtype=torch.long)
        return self.layers(torch.cat([z, self.embed(labels)], 1))


@pytest.mark.parametrize(
    ("build", "ending"), [(dense, "safetensors"), (convolutional, "onnx"), (OfOneClass, "onnx")]
)
def test_a_module_becomes_a_prior_that_can_be_stored(build, ending, tmp_path):
    torch.manual_seed(0)
    module, latents = build(), np.random.default_rng(0).standard_normal((3, 5))
    prior = planted.Prior.from_torch(module, 5)
    assert module.training
    expected = np.array(module.eval().double()(torch.tensor(latents.tolist()).double()).tolist())
    prior.save(tmp_path / f"prior.{ending}")
    for copy in (
        pickle.loads(pickle.dumps(prior)),
        planted.Prior.load(tmp_path / f"prior.{ending}"),
    ):
        assert copy.sample(latents=latents) == pytest.approx(expected, abs=1e-5)
