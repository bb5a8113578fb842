"""The screen for typing errors."""

import numpy as np
import pytest
from known_tables import draw, fit, fit_named, named


@pytest.mark.parametrize(
    ("column", "value", "name"), [(1, -9999, "x2"), (1, 25, "x2"), (5, 999, "y"), (5, 4, "y")]
)
def test_an_outlying_cell_is_named_and_does_no_harm(column, value, name):
    x, y, _ = draw(6, 300, 5, np.tanh)
    table = np.c_[x, y]
    table[7, column] = value
    report, without = fit(table[:, :5], table[:, 5]), fit(np.delete(x, 7, 0), np.delete(y, 7))
    assert report["stray_cells"] == [f"row 8 of column '{name}' holds {value}"]
    assert report["direction"] == without["direction"] and report["rows"] == 299
    assert fit(table[:, :5], table[:, 5], "--no-screen")["rows"] == 300


def test_every_outlier_is_listed_but_only_the_first_few_are_warned_of():
    x, y, _ = draw(6, 300, 5, np.tanh)
    x[:8, 1] = -7531
    report = fit(x, y)
    assert len(report["stray_cells"]) == 8
    assert ["holds -7531" in warning for warning in report["warnings"]] == [True] * 5 + [False]


def test_real_extremes_stay():
    rng, (x, y, _) = np.random.default_rng(7), draw(7, 1000, 3, np.tanh)
    few, many = (1.0 * (np.arange(1000) < count) for count in (3, 40))
    cases = {
        "claims": (x, (rng.random(1000) < 0.1) * np.exp(x[:, 0] + rng.standard_normal(1000))),
        "a rare promotion": (np.c_[x, few], y + 150 * few),
        "a population of its own": (x, y + 150 * many),
        "a rare dose": (np.c_[x[:, :2], x[:, 2] + 500 * few], y + 150 * few),
        "skewed inputs": (np.exp(2 * x), y),
        "heavy tails": (x, y + rng.standard_t(3, 1000)),
    }
    assert [name for name, table in cases.items() if fit(*table)["stray_cells"]] == []


def test_a_wild_response_stays_if_its_weight_explains_it():
    x, y, _ = draw(8, 300, 3, np.tanh)
    weights = np.ones(300)
    y[5], weights[5] = 100, 1e-6
    assert fit_named(named(x, y, w=weights), "--weights w")["stray_cells"] == []
    assert len(fit(x, y)["stray_cells"]) == 1
