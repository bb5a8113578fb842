"""Sums of terms and priors on the direction, from Python."""

import pickle

import numpy as np
import planted
import pytest
from helpers import ROOT, cosine

pytestmark = pytest.mark.filterwarnings("ignore::planted.PlantedWarning")


def test_a_sum_has_its_terms_in_the_summary_the_picture_and_a_pickle():
    x = np.random.default_rng(0).standard_normal((400, 4))
    y = np.sin(2 * (x[:, 0] + x[:, 1])) + np.abs(x[:, 2] - x[:, 3])
    model = planted.SingleIndexRegressor(indices="auto").fit(x, y)
    summary, axes = model.summary(), model.plot()
    assert model.directions_.shape == (2, 4) and list(summary.terms.index) == ["index 1", "index 2"]
    assert "index_2_per_sd" in repr(summary) and axes[-1].get_xlabel() == "index 2"
    grid, curve = axes[-1].lines[0].get_data()
    assert (
        np.std(curve - np.sin(2 * np.std(x[:, 0] + x[:, 1]) * grid + 2 * x[:, :2].sum(1).mean()))
        < 0.15
    )
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict(x) == pytest.approx(model.report_["fitted"], abs=1e-5)
    with pytest.raises(ValueError, match="needs 4 axes"):
        model.plot(axes[:3])


def test_a_field_is_drawn_in_its_shape_with_a_gap_for_a_dead_cell():
    x, truth = np.random.default_rng(1).standard_normal((100, 24)), np.linspace(1, 2, 24)
    x[:, 7] = 1
    model = planted.SingleIndexRegressor(structure="smooth", shape=(4, 6)).fit(x, x @ truth)
    image = model.plot()[1].images[0].get_array()
    assert image.shape == (4, 6) and image[1, 1] == 0
    assert cosine(np.delete(image, 7), np.delete(truth, 7)) > 0.999


def test_a_prior_is_passed_on():
    prior = planted.Prior.fit(np.load(ROOT / "examples/data/spectra.npy"))
    truth = np.load(ROOT / "examples/data/spectrum.npy")
    x = np.random.default_rng(2).standard_normal((80, len(truth)))
    model = planted.SingleIndexRegressor(prior=prior).fit(x, np.cbrt(x @ truth))
    assert cosine(model.direction_, truth) > 0.9 and model.plot()[1].get_xlabel() == "column"
