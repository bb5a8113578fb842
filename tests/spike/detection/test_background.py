"""Rows of the noise alone teach the noise, and give an exact test."""

from pathlib import Path

import numpy as np
import pytest
from helpers import cosine, planted, refusal
from recordings import (
    LENGTH,
    beside,
    burst,
    correlated,
    factors,
    fit_prior,
    recover,
    white,
    with_holes,
    with_spike,
)


def test_a_background_tells_shared_factors_from_the_spike():
    rng = np.random.default_rng(0)
    data = with_spike(rng, factors(rng, 300), 2 * burst())
    estimate, report = recover(data, beside(factors(rng, 400) + 5))
    assert (report["verdict"], report["test"]) == ("found", "background")
    assert (report["noise_model"], report["noise_factors"]) == ("factors", 3)
    assert (report["samples"], report["background_rows"]) == (300, 400)
    assert cosine(estimate, burst()) > 0.85 and cosine(recover(data)[0], burst()) < 0.3
    assert report["predicted_cosine"] == pytest.approx(cosine(estimate, burst()), abs=0.1)
    assert report["amplitude"] == pytest.approx(2, rel=0.15)
    estimate, report = recover(data, "--background background.npy --noise-model white")
    assert report["noise_factors"] == 0 and cosine(estimate, burst()) < 0.3


def test_the_columns_need_no_order():
    rng = np.random.default_rng(1)
    order = rng.permutation(LENGTH)
    data = with_spike(rng, correlated(rng, 400), 2 * burst())[:, order]
    assert recover(data)[1]["verdict"] == "undecided"
    estimate, report = recover(data, beside(correlated(rng, 600)[:, order]))
    assert report["verdict"] == "found" and cosine(estimate, burst()[order]) > 0.85


@pytest.mark.parametrize("has_prior", [False, True])
def test_p_values_are_uniform_in_noise_that_no_model_fits(has_prior):
    rng, flags = np.random.default_rng(2), fit_prior(burst) if has_prior else ""
    mixing = rng.standard_normal((LENGTH, LENGTH)) / np.arange(1, LENGTH + 1)[:, None] ** 0.7
    p_values = []
    for _ in range(20):
        data, blank = rng.standard_t(4, (2, 60, LENGTH)) @ mixing
        p_values.append(recover(data, beside(blank), flags)[1]["p_value"])
    # The limit is Kolmogorov's at the level 0.01. A prior's two tests are conservative together.
    gaps = np.arange(1, 21) / 20 - np.sort(p_values)
    assert gaps.max() < 0.35 and (has_prior or gaps.min() > -0.3)


def test_a_spike_that_the_background_holds_too_is_noise():
    rng = np.random.default_rng(3)
    data, blank = (with_spike(rng, white(rng, 200), 3 * burst()) for _ in range(2))
    assert recover(data)[1]["verdict"] == "found"
    assert recover(data, beside(blank))[1]["verdict"] == "no_signal"


def test_a_background_may_be_a_table_with_flaws():
    rng = np.random.default_rng(4)
    data, blank = with_spike(rng, factors(rng, 200), 2 * burst()), factors(rng, 200)
    clean, _ = recover(data, beside(blank))
    blank[3, 4], blank[10, 20] = np.nan, 1e5
    np.savetxt("blank.csv", blank, delimiter=",")
    estimate, report = recover(data, "--background blank.csv")
    assert cosine(estimate, clean) > 0.995
    assert any("background (row 11, column 21)" in warning for warning in report["warnings"])


def test_named_columns_are_matched_by_name():
    rng = np.random.default_rng(7)
    data, blank = with_spike(rng, factors(rng, 100), 2 * burst()), factors(rng, 100)
    names, order = np.array([f"t{j}" for j in range(LENGTH)]), rng.permutation(LENGTH)

    def save(path, rows, header):
        np.savetxt(path, rows, delimiter=",", header=",".join(header), comments="")

    command = "spike data.csv --background blank.csv"
    save("data.csv", data, names)
    save("blank.csv", blank, [f"before_{name}" for name in names])
    by_position = planted(command)
    save("blank.csv", blank[:, order], names[order])
    assert planted(command) == by_position
    save("blank.csv", blank[:, order], np.where(order == 5, "other", names[order]))
    assert "lacks 't5'" in refusal(1, command)


def test_only_the_background_misses_cells():
    rng = np.random.default_rng(6)
    data, blank = with_spike(rng, white(rng, 100), 2 * burst()), white(rng, 100)
    estimate, report = recover(data, beside(with_holes(rng, blank, 0.2)), fit_prior(burst))
    assert report["verdict"] == "found" and cosine(estimate, burst()) > 0.9


@pytest.mark.parametrize(
    ("blank", "cause"),
    [
        (np.eye(5), "the background has 5 columns, but the data have 128"),
        (np.ones((9, LENGTH)), "no column of the background varies"),
        (np.arange(LENGTH)[None] * 1.0, "background"),
        (np.full((9, LENGTH), np.nan), "rows of the background"),
        (np.where(np.eye(LENGTH), np.inf, 0), "row 1, column 1 of the background is infinite"),
    ],
)
def test_a_useless_background_is_refused(blank, cause):
    np.save("data.npy", white(np.random.default_rng(5), 30))
    assert cause in refusal(1, "spike data.npy --out out.npy", beside(blank))
    assert not Path("out.npy").exists()


def test_rare_counts_are_not_told_apart_by_their_means():
    rng = np.random.default_rng(8)
    draws = (rng.poisson(0.01, (2, 100, 128)).astype(float) for _ in range(20))
    p_values = [recover(data, beside(blank))[1]["p_value"] for data, blank in draws]
    assert min(p_values) > 0.002
