"""Each way of finding a direction."""

import numpy as np
import pytest
from helpers import cosine
from known_tables import draw, fit


@pytest.mark.parametrize(
    "link",
    [
        np.tanh,
        np.abs,
        np.exp,
        lambda t: t**3 - 3 * t,
        lambda t: np.sin(3 * t),
        lambda t: np.cos(4 * t),
    ],
)
def test_links_of_any_shape(link):
    x, y, truth = draw(0, 1500, 10, link)
    report = fit(x, y)
    assert cosine(report["direction"], truth) > 0.999
    assert (report["verdict"], report["warnings"]) == ("found", [])
    design = np.c_[x, np.ones(len(x))]
    assert report["r2_linear"] == pytest.approx(
        1 - np.linalg.lstsq(design, y, rcond=None)[1][0] / len(y) / y.var(), abs=1e-5
    )


def test_more_columns_than_rows():
    x, noise, _ = draw(4, 70, 200, np.zeros_like)
    report = fit(x, np.tanh(x[:, 3] - x[:, 50] + x[:, 199] / 2) + noise)
    assert np.flatnonzero(report["direction"]).tolist() == [3, 50, 199]
    assert report["std_error"] is None and "chosen" in report["std_error_withheld"]


def test_collinear_spectra_are_shrunk():
    rng = np.random.default_rng(5)
    x = rng.standard_normal((90, 120)).cumsum(1).cumsum(1)
    index = x @ np.sin(np.arange(120) / 9)
    report = fit(x, np.tanh(index / index.std()) + 0.05 * rng.standard_normal(90))
    assert report["r2_held_out"] > 0.97 and report["std_error"] is None


def test_classical_methods_see_what_theory_says():
    for link, seers in [(np.tanh, {"sir", "save"}), (np.square, {"save", "phd"})]:
        x, y, truth = draw(8, 3000, 8, link)
        assert {
            method
            for method in ("sir", "save", "phd")
            if cosine(fit(x, y, "--method", method)["direction"], truth) > 0.98
        } == seers


def test_a_table_far_wider_than_it_is_long():
    x, noise, _ = draw(6, 40, 20000, np.zeros_like)
    report = fit(x, x[:, 7] + noise)
    assert np.argmax(report["direction"]) == 7 and report["r2_held_out"] > 0.9
