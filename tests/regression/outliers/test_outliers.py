"""The screen for typing errors."""

import numpy as np
import pytest
from known_tables import draw, fit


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
    x[:8, 1] = -9999
    report = fit(x, y)
    assert len(report["stray_cells"]) == 8
    assert ["holds -9999" in warning for warning in report["warnings"]] == [True] * 5 + [False]
