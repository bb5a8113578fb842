"""Repeated rows, serial rows, and columns that others determine."""

import numpy as np
import pytest
from helpers import cosine
from known_tables import draw, fit
from scipy.signal import lfilter


@pytest.mark.parametrize("jitter", [0, 0.5])
def test_repeated_rows_are_no_further_evidence(jitter):
    x, y, _ = draw(0, 150, 4, np.positive, noise=1)
    rows = np.random.default_rng(0).permutation(450) % 150
    noise = jitter * np.random.default_rng(1).standard_normal(450)
    once, thrice = fit(x, y), fit(x[rows], y[rows] + noise)
    assert thrice["groups"] == 150 and "300 rows repeat" in thrice["warnings"][0]
    assert thrice["marginal_std_error"] == pytest.approx(once["marginal_std_error"], rel=0.15)


def test_rows_that_agree_by_chance_stay_independent():
    rng = np.random.default_rng(2)
    x = rng.integers(0, 4, (800, 3))
    report = fit(x, rng.random(800) < 0.2 + x[:, 0] / 6)
    assert "groups" not in report and report["warnings"] == []


def drifting(seed, shape):
    return lfilter(
        [0.19**0.5], [1, -0.9], np.random.default_rng(seed).standard_normal(shape), axis=0
    )


def test_unrelated_drifts_are_no_finding():
    reports = [fit(drifting(seed, (400, 3)), drifting(seed + 99, 400)) for seed in range(20)]
    assert sum(report["verdict"] == "no_signal" for report in reports) >= 17
    assert all(report["serial_correlation"] > 0.6 for report in reports)
    assert "runs of rows" in " ".join(reports[0]["warnings"])


def test_a_real_relation_between_drifts_is_found():
    x = drifting(0, (1000, 3))
    report = fit(x, np.tanh(x @ [1, -1, 0]) + 0.3 * drifting(1, 1000))
    assert report["verdict"] == "found" and cosine(report["direction"], [1, -1, 0]) > 0.99


def test_a_table_sorted_by_its_target_is_not_serial():
    x, y, _ = draw(3, 400, 3, np.positive, noise=2)
    assert "serial_correlation" not in fit(x[np.argsort(y)], np.sort(y))


@pytest.mark.parametrize("rounded", [lambda t: t.round(1), lambda t: t + 1e-5 * np.sin(1e3 * t)])
def test_a_rounded_total_is_set_aside(rounded):
    x, y, _ = draw(4, 300, 4, np.tanh)
    x *= 3
    report = fit(np.c_[x, rounded(x[:, :3].sum(axis=1))], y)
    assert report["set_aside"] == ["x5"] and "rounding" in report["set_aside_reasons"][0]
    assert report["direction"] == pytest.approx(fit(x, y)["direction"], abs=1e-5)


def test_a_year_and_its_square_both_stay():
    x, y, _ = draw(5, 300, 2, np.tanh)
    year = 2000 + np.random.default_rng(5).integers(0, 20, 300)
    assert fit(np.c_[x, year, year**2], y)["set_aside"] == []
