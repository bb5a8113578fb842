"""Correlated and spiked inputs, and a user's own rows."""

import numpy as np
import pytest
from helpers import planted, refusal

DIM = 12
NEIGHBOURS = 0.7 ** np.abs(np.subtract.outer(np.arange(DIM), np.arange(DIM)))


def simulated_inputs(flags):
    planted(f"simulate index --link t --dim {DIM} --samples 40000 --out x.npy --truth v.npy", flags)
    return np.load("x.npy")[:, :-1], np.load("v.npy").ravel()


def correlated_rows(count):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((count, DIM)) @ np.linalg.cholesky(NEIGHBOURS).T
    np.save("rows.npy", 5 + rows * np.arange(1, DIM + 1))
    return np.corrcoef(rows.T)


def test_simulated_inputs_have_the_covariance_asked_for():
    assert np.cov(simulated_inputs("--correlation 0.7")[0].T) == pytest.approx(NEIGHBOURS, abs=0.03)
    inputs, truth = simulated_inputs("--spike-strength 8 --spike-overlap 0.6")
    values, vectors = np.linalg.eigh(np.cov(inputs.T))
    assert values == pytest.approx([1] * (DIM - 1) + [9], rel=0.05)
    assert abs(vectors[:, -1] @ truth) == pytest.approx(0.6, abs=0.01)


def mean_flow(covariance, time):
    """The mean overlap under the linear link's gradient flow, from the equator."""
    truth, theta = np.random.default_rng(1).standard_normal((2, 4000, DIM))
    truth /= np.linalg.norm(truth, axis=1, keepdims=True)
    theta -= truth * np.sum(theta * truth, 1, keepdims=True)
    for _ in range(200):
        theta /= np.linalg.norm(theta, axis=1, keepdims=True)
        slope = 2 * (theta - truth) @ covariance
        theta -= time / 200 * (slope - theta * np.sum(slope * theta, 1, keepdims=True))
    return np.mean(np.sum(theta * truth, 1))


@pytest.mark.parametrize(
    ("flags", "share"),
    [
        (f"--dim {DIM} --correlation 0.7", 1),
        ("--data rows.npy", 1),
        ("--data rows.npy --input-noise 1", 0.5),
        ("--data rows.npy --whiten", 0),
    ],
)
def test_runs_follow_the_flow_of_their_covariance(flags, share):
    correlated_rows(20000)
    task = "sgd --link t --start-overlap 0 --step 2e-4 --steps 5000 --trials 400"
    expected = mean_flow(share * NEIGHBOURS + (1 - share) * np.eye(DIM), 1)
    assert np.mean(planted(task, flags)["final_overlap"]) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("engine", ["full", "reduced"])
def test_a_spike_along_the_truth_speeds_runs_as_the_drift_says(engine):
    task = "sgd --link hermite2 --dim 100 --start-overlap 0.2 --step 1e-5 --stop weak"
    task += f" --engine {engine}"
    plain, spiked = planted(task), planted(task, "--spike-strength 2 --trials 64")
    assert spiked["median_hitting_time"] == pytest.approx(
        spiked["predicted_hitting_time"], rel=0.05
    )
    assert spiked["median_hitting_time"] < 0.6 * plain["median_hitting_time"]


def test_a_landscape_on_correlated_rows_states_how_it_moves_with_the_seed():
    correlated_rows(3000)
    task = "landscape index --link t --data rows.npy --points 5"
    reports = [planted(task, "--seed", seed) for seed in range(6)]
    for report in reports:
        assert "no single landscape" in report["warnings"][0]
        # Over random directions the linear link's mean loss is 2 (1 - m), for any correlations.
        gap = np.subtract(report["loss"], 2 * (1 - np.array(report["overlap"])))
        assert np.all(np.abs(gap) <= 3.5 * np.array(report["loss_error"]) + 1e-6)
    white = planted(task, "--whiten")
    assert not white["warnings"] and white["loss"] == pytest.approx([4, 3, 2, 1, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("status", "flags", "cause"),
    [
        (2, "--data rows.npy --dim 5", "take the place"),
        (2, "--data rows.npy --engine reduced", "symmetric"),
        (2, "--dim 5 --input-noise 1", "only to your own rows"),
        (2, "--dim 5 --spike-overlap 0.5", "only with --spike-strength"),
        (1, "--data twins.npy --whiten", "combination of the others"),
        (1, "--data holes.npy", "row 3"),
    ],
)
def test_inputs_that_cannot_serve_are_refused(status, flags, cause):
    correlated_rows(50)
    rows = np.load("rows.npy")
    np.save("twins.npy", np.c_[rows, rows[:, 0]])
    rows[2, 1] = np.nan
    np.save("holes.npy", rows)
    assert cause in refusal(status, "sgd --link t --steps 9", flags)
