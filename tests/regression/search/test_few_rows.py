"""Dense directions from about as many rows as columns."""

import numpy as np
import pytest
from helpers import cosine
from known_tables import draw, fit


@pytest.mark.parametrize("sign", [1, -1])
def test_phase_retrieval_needs_under_two_rows_a_column(sign):
    tables = (draw(seed, 150, 80, lambda t: 5 + sign * np.abs(t), noise=0.02) for seed in range(3))
    assert (
        np.median([cosine(fit(x, y, "--link abs")["direction"], truth) for x, y, truth in tables])
        > 0.99
    )


def test_an_unknown_even_link_needs_three_even_if_the_columns_are_correlated():
    x, _, truth = draw(0, 240, 80, np.cos)
    x += 0.5 * np.roll(x, 1, axis=1)
    report = fit(x, np.cos(x @ truth / np.std(x @ truth)))
    assert report["verdict"] == "found" and cosine(report["direction"], truth) > 0.99


def test_a_dense_direction_is_shrunk_and_a_sparse_one_selected():
    x, y, truth = draw(1, 120, 200, np.tanh, noise=0.1)
    dense, sparse = fit(x, y), fit(x, np.tanh(x[:, 0] - x[:, 1]))
    assert (dense["shrinkage"], sparse["shrinkage"]) == ("ridge", "selection")
    assert cosine(dense["direction"], truth) > cosine(y @ x, truth)
