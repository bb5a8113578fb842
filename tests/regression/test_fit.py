"""The fit as a whole: its units, named links and families."""

import numpy as np
import pytest
from helpers import cosine, refusal
from known_tables import draw, fit


def test_units_and_signs_change_nothing_but_the_raw_direction():
    x, y, _ = draw(1, 400, 4, np.square)
    units = np.array([1e-30, 1e30, 1, 7])
    plain, scaled = fit(x, y), fit(x * units + [0, 0, 1.7e9, 0], -1e-20 * y)
    assert scaled["direction_per_sd"] == pytest.approx(plain["direction_per_sd"], abs=1e-4)
    assert scaled["std_error_per_sd"] == pytest.approx(plain["std_error_per_sd"], rel=1e-2)
    assert cosine(scaled["direction"] * units, plain["direction"]) > 1 - 1e-8
    for report in (plain, fit(-x, y)):
        assert max(report["direction_per_sd"], key=abs) > 0
    assert fit(x, y, "--threads", 1) == plain


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("tanh", lambda t: 5 - 3 * np.tanh(2.5 * t + 1)),
        ("square", lambda t: (t + 1) ** 2),
        ("log", lambda t: 4 * np.log(t + 4.5)),
    ],
)
def test_a_known_link_gets_a_free_scale_and_shift(name, link):
    x, y, truth = draw(7, 400, 5, link)
    report = fit(x, y, "--link", name)
    assert cosine(report["direction"], truth) > 0.9995 and report["warnings"] == []
    assert report["residual_sd"] == pytest.approx(0.1, rel=0.1)
    assert "free curve" in fit(x, y, "--link", "linear")["warnings"][0]


def test_a_family_checks_its_response():
    fit(*draw(9, 50, 2, np.tanh)[:2])
    assert "needs counts, but row 1" in refusal(
        1, "index", "table.npy", "--target", "y", "--family", "poisson"
    )
