"""Folds that run side by side leave every bit of a fit as it is."""

import numpy as np
import pytest
from known_tables import draw, fit


@pytest.mark.parametrize(
    ("rows", "columns", "noise", "flags"),
    [
        (600, 4, 0.1, ""),  # folds refit
        (300, 60, 0.6, ""),  # folds search, by truncated steps
        (150, 10, 50, ""),
        (400, 4, 0.3, "--indices auto --input-transform auto"),
    ],
)
def test_threads_change_nothing(rows, columns, noise, flags):
    x, y, _ = draw(3, rows, columns, np.tanh, noise)
    y += x[:, 0] * x[:, 1] * bool(flags)
    assert fit(x, y, flags, "--threads 1") == fit(x, y, flags, "--threads 3")
