"""Priors on the direction, and directions that are images or spectra."""

from pathlib import Path

import numpy as np
import pytest
from helpers import DECODER, ROOT, cosine, garments, planted, refusal
from known_tables import draw, fit, fit_named, named, predict

EXAMPLES = ROOT / "examples/data"


def through(truth, link, rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, len(truth)))
    signal = link(x @ truth / np.linalg.norm(truth))
    return x, signal + 0.3 * signal.std() * rng.standard_normal(rows)


def bump(length=60):
    return np.exp(-(((np.arange(length) - 25) / 8) ** 2))


def test_a_decoder_finds_a_garment_through_an_even_link():
    truth = garments()[0]
    report = fit(*through(truth, np.abs, 160), "--shape 28x28 --plot fit.png --prior", DECODER)
    assert report["verdict"] == "found" and cosine(report["direction"], truth) > 0.85
    assert report["shape"] == [28, 28] and report["prior_log_odds"] > 10
    assert "prior pulls" in report["std_error_withheld"] and Path("fit.png").stat().st_size > 10_000


def test_a_mixture_is_in_the_columns_own_units_and_survives_a_dead_column():
    planted("prior fit", EXAMPLES / "spectra.npy", "--out prior.safetensors")
    truth = np.load(EXAMPLES / "spectrum.npy")
    x, _ = through(truth, np.abs, 100)
    x *= np.exp(np.random.default_rng(1).uniform(-1, 1, len(truth)))
    x[:, 3] = 0
    table = named(x, np.tanh(x @ truth / np.std(x @ truth)))
    report = fit_named(table, "--prior prior.safetensors")
    assert report["set_aside"] == ["x4"] and report["shape"] == [len(truth)]
    assert cosine(report["direction"], np.delete(truth, 3)) > 0.95
    assert np.std(predict(table)["prediction"] - table["y"]) < 0.1


def test_a_smooth_prior_finds_the_receptive_field_that_the_average_misses():
    table, truth = np.load(EXAMPLES / "neuron.npy") * 1.0, np.load(EXAMPLES / "neuron_field.npy")
    flags = "--target y --family poisson --structure smooth --shape 16x16"
    report = planted("index", EXAMPLES / "neuron.npy", flags)
    assert report["verdict"] == "found" and cosine(report["direction"], truth) > 0.95
    assert cosine((table[:, -1] - table[:, -1].mean()) @ table[:, :-1], truth) < 0.5


def test_a_prior_that_does_not_suit_is_given_up():
    x, y, truth = draw(0, 150, 60, np.tanh, noise=0.05)
    wavy = (-1.0) ** np.arange(60) / 60**0.5
    report = fit(x, np.tanh(x @ wavy) + y - np.tanh(x @ truth), "--structure smooth")
    assert "is not smooth" in str(report["warnings"]) and cosine(report["direction"], wavy) > 0.98


def test_a_prior_finds_nothing_in_noise():
    tables = (draw(seed, 50, 60, np.zeros_like, noise=1)[:2] for seed in range(12))
    assert sum(fit(*table, "--structure smooth")["p_value"] < 0.05 for table in tables) <= 2


def test_a_prior_goes_with_a_treatment_and_with_a_second_index():
    x, y = through(bump(), np.abs, 300)
    treated, second = np.arange(300) % 2, np.roll(bump(), 25) / np.linalg.norm(bump())
    table = named(x, y + np.tanh(2 * x @ second) + treated, treated=treated)
    report = fit_named(table, "--structure smooth --indices 2 --linear treated --plot fit.png")
    assert report["linear_effect"] == pytest.approx([1], abs=0.1)
    for truth in (bump(), second):
        assert max(cosine(direction, truth) for direction in report["directions"]) > 0.97


def test_only_many_columns_with_ordered_names_are_a_spectrum():
    x, y = through(bump(), np.tanh, 200)
    for names, shape in [
        ([f"{900 - 2 * j}nm" for j in range(60)], [60]),
        ([f"gene{j * 7 % 60}" for j in range(60)], None),
    ]:
        assert fit_named({**dict(zip(names, x.T, strict=True)), "y": y}).get("shape") == shape
    assert "shape" not in fit(x[:, :10], y)
    assert fit(x, y, "--shape 3x4x5 --plot fit.png")["shape"] == [3, 4, 5]


@pytest.mark.parametrize(
    ("status", "flags", "reason"),
    [
        (1, "--shape 3x3", "does not hold the index's 4 columns"),
        (2, "--shape wide", "like 28x28"),
        (1, f"--prior {DECODER}", "784 entries, but the index has 4"),
        (1, "--structure smooth --factors x1", "'x1' is a factor"),
        (2, "--structure smooth --shrinkage none", "excludes this --shrinkage"),
        (2, f"--prior {DECODER} --method sir", "excludes this --method"),
    ],
)
def test_what_does_not_match_is_refused(status, flags, reason):
    x, y, _ = draw(0, 60, 4, np.tanh)
    np.save("table.npy", np.c_[x[:, 0] > 0, x[:, 1:], y])
    assert reason in refusal(status, "index table.npy --target y", flags)
