"""Verdicts and standard errors."""

import numpy as np
import pytest
from helpers import cosine
from known_tables import draw, fit


def test_a_straight_link_has_the_standard_errors_of_least_squares():
    x, y, _ = draw(2, 3000, 4, lambda t: t, noise=1)
    x = x * [1, 2, 0.5, 1] + x[:, :1]
    centered = x - x.mean(0)
    slopes, residual = np.linalg.lstsq(centered, y - y.mean(), rcond=None)[:2]
    turn = (np.eye(4) - np.outer(slopes, slopes) / (slopes @ slopes)) / np.linalg.norm(slopes)
    wanted = np.sqrt(np.diag(turn @ np.linalg.inv(centered.T @ centered) @ turn) * residual / 3000)
    report = fit(x, y, "--link", "linear")
    assert report["verdict"] == "linear_is_enough"
    assert report["std_error"] == pytest.approx(wanted, rel=0.06)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_intervals_cover(family):
    hits = []
    for seed in range(30):
        rng, (x, value, truth) = (
            np.random.default_rng(seed + 99),
            draw(seed, 600, 8, lambda t: 2 * np.sin(1.5 * t), 0),
        )
        y = {
            "gaussian": rng.normal(value),
            "binomial": rng.random(600) < 1 / (1 + np.exp(-value)),
            "poisson": rng.poisson(np.exp(value)),
        }[family]
        report = fit(x, y, *(["--family", family] if family == "poisson" else []))
        assert report["family"] == family
        truth *= np.sign(truth @ report["direction"])
        hits.append((report["lower"] <= truth) & (truth <= report["upper"]))
    assert 0.9 <= np.mean(hits) <= 0.99


def test_noise_is_called_no_signal_and_a_weak_signal_is_not():
    noise = [fit(*draw(seed, 120, 4, np.zeros_like)[:2]) for seed in range(40)]
    assert np.mean([report["verdict"] == "no_signal" for report in noise]) >= 0.88
    assert all(report["std_error"] is None for report in noise if report["verdict"] == "no_signal")
    for link in (lambda t: 0.25 * t, lambda t: 0.25 * t**2):
        verdicts = [fit(*draw(seed, 500, 6, link, noise=1)[:2])["verdict"] for seed in range(6)]
        assert verdicts.count("no_signal") <= 1


def test_a_second_index():
    x, noise, _ = draw(3, 600, 6, np.zeros_like, noise=0.2)
    for signal in (x[:, 0] * x[:, 1], np.tanh(2 * x[:, 0]) + x[:, 1] ** 2 / 2):
        assert fit(x, signal + noise)["verdict"] == "needs_more_indices"


def test_folds_use_random_starts_if_the_whole_fit_needed_them():
    # Folds without random starts miss this direction, and the fit is then called noise.
    x, y, truth = draw(245, 200, 6, lambda t: np.sin(3 * t), noise=0.8)
    report = fit(x, y)
    assert cosine(report["direction"], truth) > 0.99 and report["r2_held_out"] > 0.25


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_rare_outcome_gets_no_curve(family):
    freedoms = []
    for seed in range(12):
        rng, (x, value, _) = np.random.default_rng(seed + 99), draw(seed, 1500, 4, np.positive, 0)
        y = np.minimum(rng.poisson(np.exp(value - 3.8)), 1 if family == "binomial" else 99)
        report = fit(x, y, "--family", family)
        freedoms.append(report["link_freedom"])
        assert report["deviance_held_out"] <= report["deviance_linear_held_out"]
    assert np.median(freedoms) == 2 and max(freedoms) < 6


def test_sparse_columns_and_a_skewed_target_are_no_finding():
    rng = np.random.default_rng(4)
    tables = ((rng.random((150, 15)) < 0.04, rng.lognormal(0, 1.5, 150)) for _ in range(30))
    assert sum(fit(*table)["verdict"] != "no_signal" for table in tables) <= 3


def test_the_held_out_scores_are_those_of_new_rows():
    x, y, _ = draw(5, 4000, 4, np.tanh, noise=0.3)
    report, linear = fit(x, y), np.linalg.lstsq(x, y, rcond=None)[1][0] / 4000
    assert report["deviance_held_out"] == pytest.approx(0.3**2, rel=0.06)
    assert report["deviance_linear_held_out"] == pytest.approx(linear, rel=0.06)
    assert report["r2_held_out"] == pytest.approx(1 - 0.3**2 / y.var(), abs=0.015)
