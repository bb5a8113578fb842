"""`SpikeRecovery` in noise like a recording's."""

import pickle

import numpy as np
import planted
import pytest
from helpers import DATA, cosine, recover
from recordings import (
    LENGTH,
    autoregression,
    beside,
    bump,
    burst,
    correlated,
    factors,
    images,
    white,
    with_spike,
)
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

pytestmark = pytest.mark.filterwarnings("ignore::planted.PlantedWarning")


def test_masked_cells_are_missing_whatever_they_hide():
    rng = np.random.default_rng(0)
    data = with_spike(rng, white(rng, 200), 3 * burst())
    mask = rng.random(data.shape) < 0.2
    masked, holed = np.ma.array(np.where(mask, 5, data), mask=mask), np.where(mask, np.nan, data)
    recovery = planted.SpikeRecovery().fit(masked)
    assert recovery.report_.missing_cells == mask.sum() and (masked.data[mask] == 5).all()
    assert np.array_equal(recovery.estimate_, planted.SpikeRecovery().fit(holed).estimate_)
    assert np.array_equal(recovery.transform(masked), recovery.transform(holed))


def test_a_sample_with_holes_is_scored_on_its_other_cells():
    rng = np.random.default_rng(1)
    recovery = planted.SpikeRecovery().fit(with_spike(rng, white(rng, 200), 3 * burst()))
    rows = np.repeat(recovery.mean_ + 7 * recovery.components_, 3, axis=0)
    rows[1, 50:60] = rows[2] = np.nan
    np.testing.assert_allclose(recovery.transform(rows)[:, 0], [7, 7, np.nan], rtol=1e-5)
    rows[1, 0] = np.inf
    with pytest.raises(ValueError, match="row 2"):
        recovery.transform(rows)


@pytest.mark.parametrize(
    "covariance", [autoregression(LENGTH, 0.9), np.diag(np.tile([0.05, 2], LENGTH // 2))]
)
def test_transform_is_least_squares_under_the_noise(covariance):
    rng = np.random.default_rng(2)
    spike = burst() + 0.7 * bump()
    spike /= np.linalg.norm(spike)
    noise, fresh = (white(rng, 1000) @ np.linalg.cholesky(covariance).T for _ in range(2))
    recovery = planted.SpikeRecovery().fit(with_spike(rng, noise, 3 * spike))
    found = recovery.components_[0]
    assert abs(found @ spike) > 0.97
    least = (found @ np.linalg.solve(covariance, found)) ** -0.5
    assert recovery.transform(fresh).std() == pytest.approx(least, rel=0.1)
    assert (fresh @ spike).std() > 2 * least


def test_a_background_gives_what_the_command_line_does():
    rng = np.random.default_rng(3)
    data, blank = with_spike(rng, factors(rng, 200), 2 * burst()), factors(rng, 200)
    recovery = planted.SpikeRecovery().fit(data, background=blank)
    estimate, report = recover(data, beside(blank))
    assert (recovery.noise_model_, recovery.p_value_) == ("factors", report["p_value"])
    np.testing.assert_allclose(recovery.estimate_, estimate, atol=1e-5)
    piped = make_pipeline(planted.SpikeRecovery()).fit(data, spikerecovery__background=blank)
    assert np.array_equal(piped.transform(data), recovery.transform(data))
    with pytest.raises(ValueError, match="128"):
        recovery.fit(data, background=blank[:, :5])


def test_a_steady_signal_scores_its_amplitude_above_the_background():
    rng = np.random.default_rng(4)
    data, blank = correlated(rng, 200) + 2 * burst() + 9, correlated(rng, 200) + 9
    recovery = planted.SpikeRecovery(strength="steady").fit(data, background=blank)
    assert recovery.verdict_ == "found" and cosine(recovery.estimate_, burst()) > 0.9
    assert recovery.transform(data).mean() == pytest.approx(2, rel=0.1)
    assert recovery.transform(blank).mean() == pytest.approx(0, abs=0.05)


def test_a_shape_makes_flat_rows_images():
    rng = np.random.default_rng(5)
    data = with_spike(rng, images(rng, 200), 1.5 * burst())
    named = planted.SpikeRecovery(shape=(8, 16)).fit(data.reshape(200, -1))
    assert np.array_equal(named.estimate_, planted.SpikeRecovery().fit(data).estimate_)


def test_the_noise_settings_reach_the_library():
    data = correlated(np.random.default_rng(6), 100)
    data[3, 4] = 1e3
    default = planted.SpikeRecovery().fit(data).report_
    assert (default.noise_model, default.row_noise) == ("stationary", "even")
    assert default.wild_cells.tolist() == [[4, 5]]
    named = planted.SpikeRecovery(noise_model="white", row_noise="uneven", keep_outliers=True)
    report = named.fit(data).report_
    assert (report.noise_model, report.row_noise, len(report.wild_cells)) == ("white", "uneven", 0)


def test_an_undecided_verdict_warns_and_has_no_p_value():
    with pytest.warns(planted.PlantedWarning, match="no p-value.*background"):
        recovery = planted.SpikeRecovery().fit(factors(np.random.default_rng(7), 300, count=8))
    assert recovery.verdict_ == "undecided" and np.isnan(recovery.p_value_)


def test_a_pickle_of_the_first_release_still_works():
    """It was fitted to these rows, before there were noise models."""
    rng = np.random.default_rng(8)
    data = np.outer(rng.standard_normal(100), np.ones(12)) + rng.standard_normal((100, 12))
    old = pickle.loads((DATA / "spike_recovery_v1.pickle").read_bytes())
    np.testing.assert_allclose(old.transform(data), (data - old.mean_) @ old.components_.T)
    assert old.get_params() == planted.SpikeRecovery(random_state=5).get_params()
    assert cosine(clone(old).fit(data).estimate_, old.estimate_) > 0.999
    assert old.plot().lines
