import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, ROOT, cosine, planted, recover, refusal, wishart

SPECTRA = np.load(ROOT / "examples/data/spectra.npy").astype(float)
QUICK = {
    "mixture": (),
    "vae": ("--kind", "vae", "--hidden", 32, "--latent-dim", 8, "--epochs", 400),
}


def fit(examples, *flags, out="prior.safetensors"):
    np.save("examples.npy", examples)
    return planted("prior", "fit", "examples.npy", "--out", out, *flags)


def mean_cosine(prior, spikes):
    rng, spikes = np.random.default_rng(0), spikes / np.linalg.norm(spikes, axis=1, keepdims=True)
    return np.mean([cosine(recover(wishart(rng, y, 200), "--prior", prior)[0], y) for y in spikes])


@pytest.mark.parametrize("kind", QUICK)
def test_200_examples_are_enough(kind):
    report = fit(SPECTRA[:200], *QUICK[kind])
    assert (report["kind"], report["examples"]) == (kind, 200) and report["misfit"] < 0.2
    assert planted("prior", "info", "prior.safetensors").items() <= report.items()
    ignoring_data = np.mean([cosine(SPECTRA.mean(0), y) for y in SPECTRA[-6:]])
    assert mean_cosine("prior.safetensors", SPECTRA[-6:]) > max(0.9, ignoring_data + 0.05)


def test_signals_of_either_sign():
    phases = np.random.default_rng(1).uniform(0, 2 * np.pi, (406, 2, 1))
    waves = np.sin(np.array([[0.05], [0.13]]) * np.arange(400) + phases).sum(1)
    fit(waves[:400])
    assert mean_cosine("prior.safetensors", waves[400:]) > 0.95


def test_a_mixture_finds_its_clusters_rank_and_misfit():
    rng = np.random.default_rng(2)
    axes = np.linalg.qr(rng.standard_normal((100, 16)))[0].T.reshape(4, 4, 100)
    scores = np.c_[np.ones(2000), 0.15 * rng.standard_normal((2000, 3))]
    examples = np.einsum("ir,irn->in", scores, axes[rng.integers(4, size=2000)])
    examples += 0.03 * rng.standard_normal(examples.shape)
    report = fit(examples)
    assert report["clusters"] in (4, 8) and 3 <= report["rank"] <= 6
    assert report["misfit"] == pytest.approx(0.09 * 0.96 / 1.16, rel=0.15)
    planted("prior", "sample", "prior.safetensors", "--count", 4000, "--out", "samples.npy")
    drawn, units = (
        np.load("samples.npy"),
        examples / np.linalg.norm(examples, axis=1, keepdims=True),
    )
    assert np.linalg.eigvalsh(drawn.T @ drawn / 4000)[-20:] == pytest.approx(
        np.linalg.eigvalsh(units.T @ units / 2000)[-20:], rel=0.15
    )


@pytest.mark.parametrize("flags", [(), ("--kind", "vae", "--epochs", 2)])
def test_threads_do_not_change_the_prior(flags):
    for threads in (1, 2):
        fit(SPECTRA, *flags, "--threads", threads, out=f"{threads}.safetensors")
    assert Path("1.safetensors").read_bytes() == Path("2.safetensors").read_bytes()


@pytest.mark.parametrize("name", ["images-idx3-ubyte", "images-idx3-ubyte.gz"])
def test_idx_files(name):
    images = np.load(DATA / "garments.npy")
    content = struct.pack(">4I", 0x803, *images.shape) + images.tobytes()
    content = gzip.compress(content) if name.endswith("gz") else content
    Path(name).write_bytes(content)
    assert planted("prior", "fit", name, "--out", "idx.safetensors") == fit(images)
    assert planted("prior", "info", "idx.safetensors")["shape"] == [28, 28]
    Path(name).write_bytes(content[:-5])
    assert "truncated" in refusal(1, "prior", "fit", name, "--out", "idx.safetensors")


@pytest.mark.parametrize("kind", QUICK)
def test_stored_priors_open_whole(kind):
    about = planted("prior", "info", DATA / f"{kind}_v1.safetensors")
    assert (about["kind"], about["examples"], about["shape"]) == (kind, 400, [60])
    assert 0 < about["misfit"] < 0.3
    assert mean_cosine(DATA / f"{kind}_v1.safetensors", SPECTRA[:4, ::5]) > 0.9


def test_identical_examples_and_zero_rows():
    report = fit(np.r_[np.tile(SPECTRA[0], (50, 1)), np.zeros((3, 300))])
    assert report["misfit"] < 1e-4 and "3 examples are all zeros" in report["warnings"][0]
    assert mean_cosine("prior.safetensors", SPECTRA[:1]) > 0.99


def test_too_few_examples():
    np.save("examples.npy", SPECTRA[:5])
    assert "at least 20" in refusal(1, "prior", "fit", "examples.npy", "--out", "prior.safetensors")
