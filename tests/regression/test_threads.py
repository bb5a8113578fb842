"""Folds and stripes of rows that run side by side leave every bit of a fit as it is."""

import numpy as np
import pytest
from known_tables import draw, fit


@pytest.mark.parametrize(
    ("rows", "columns", "noise", "flags"),
    [
        (600, 4, 0.1, ""),  # folds refit
        (300, 60, 0.6, ""),  # folds search, by truncated steps
        (150, 10, 50, ""),
        (40_000, 30, 0.5, ""),  # every long loop is cut into stripes
        (400, 4, 0.3, "--indices auto --input-transform auto"),
    ],
)
def test_threads_change_nothing(rows, columns, noise, flags):
    x, y, _ = draw(3, rows, columns, np.tanh, noise)
    y += x[:, 0] * x[:, 1] * bool(flags)
    assert fit(x, y, flags, "--threads 1") == fit(x, y, flags, "--threads 3")


@pytest.mark.parametrize("grouped", [False, True])
def test_a_line_summed_in_stripes_is_least_squares_with_its_sandwich(grouped):
    """With groups of two rows, CR3 comes from each pair's own block of the hat matrix."""
    rows, size = 40_000, 1 + grouped
    x, y, _ = draw(1, rows, 30, lambda t: t)
    y += x[:, 0] * np.random.default_rng(2).standard_normal(rows)
    design = np.c_[np.ones(rows), x]
    inverse = np.linalg.inv(design.T @ design)
    slopes = inverse @ design.T @ y
    blocks, residuals = design.reshape(-1, size, 31), (y - design @ slopes).reshape(-1, size, 1)
    left_out = np.linalg.solve(np.eye(size) - blocks @ inverse @ blocks.swapaxes(1, 2), residuals)
    errors = np.linalg.norm((blocks * left_out).sum(1) @ inverse, axis=0)
    table = np.c_[x, np.arange(rows) // 2] if grouped else x
    report = fit(table, y, "--link linear --linear x1 --threads 3", "--groups x31" * grouped)
    assert report["linear_effect"] + report["coefficient"] == pytest.approx(slopes[1:], abs=1e-4)
    found = report["linear_std_error"] + report["coefficient_std_error"]
    assert found == pytest.approx(errors[1:], rel=1e-3)
