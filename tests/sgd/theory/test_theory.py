"""Landscapes and plans, against closed forms and simulation."""

import numpy as np
import pytest
from helpers import cosine, planted, recover, relu_network, wigner, wishart


def test_the_basin_of_a_pure_link_on_the_sphere():
    report = planted("landscape index --link gegenbauer4 --inputs sphere --dim 50")
    assert report["basin_edge"] == pytest.approx(np.sqrt(3 / 54))  # the largest root of P_3
    assert (report["information_exponent"], report["lpg_order"]) == (4, 4)
    points = np.random.default_rng(0).standard_normal((100000, 50))
    inside = np.abs(points[:, 0]) / np.linalg.norm(points, axis=1) > report["basin_edge"]
    assert report["basin_chance"] == pytest.approx(inside.mean(), abs=0.004)
    m, drift = np.array(report["overlap"]), np.array(report["drift"])
    bound = report["lpg_constant"] * (1 - m) * (m - report["basin_edge"]) ** 3
    assert report["lpg_constant"] > 0 and np.all((drift >= bound - 1e-9)[m >= report["basin_edge"]])


def test_times_of_a_linear_link_have_a_closed_form():
    report = planted("landscape index --link linear --dim 1e6 --step 1e-8 --start-overlap 0.1")
    times = (np.arctanh([0.5, 0.99]) - np.arctanh(0.1)) / 2e-8
    found = [report["noiseless_hitting_time"], report["noiseless_strong_hitting_time"]]
    assert found == pytest.approx(times, rel=1e-4)
    # With noise, dm/dt = 2 step (1 - m) (1 + c m), for c = 1 - 2 step d.
    c, m = 0.98, np.array([0.1, 0.5, 0.99])
    times = np.log((1 + c * m) / (1 - m)) / (1 + c) / 2e-8
    found = [report["hitting_time"], report["strong_hitting_time"]]
    assert found == pytest.approx(times[1:] - times[0], rel=1e-4)
    assert report["critical_step"] == pytest.approx(1e-6)


def test_sampled_curves_cover_the_gaussian_ones_on_gaussian_inputs():
    np.save("inputs.npy", 3 + 2 * np.random.default_rng(1).standard_normal((20000, 8)))
    report = planted("landscape index --link tanh --data inputs.npy")
    for key in ("loss", "drift"):
        gap = np.subtract(report[key], report[f"gaussian_{key}"])
        assert np.all(np.abs(gap) <= 5 * np.array(report[f"{key}_error"]) + 1e-9)
        assert 0 < max(report[f"{key}_error"]) < 0.02
    assert report["wasserstein_bound"] < 2 * report["wasserstein_gaussian"]


def test_a_sparse_direction_takes_a_product_law_far_from_gaussian():
    task = "landscape index --link hermite3 --inputs rademacher --dim 100 --samples 40000"
    generic, axis = planted(task), planted(task, "--direction axis")
    assert axis["loss"][0] == pytest.approx(4 * 4 / 6)  # h_3(1)^2 = 4/6, and the sign flips
    assert axis["chi"] == pytest.approx(2) and generic["chi"] < 0.5
    assert axis["loss_gap"] > 2 * generic["loss_gap"]
    assert axis["wasserstein_bound"] == pytest.approx(0.5354, abs=0.01)  # of a sign from a normal


def test_a_wide_network_has_the_expected_landscape():
    task = "landscape spike --points 21 --network"
    narrow, wide = planted(task, "3,20,100"), planted(task, "3,1000,4000", "--pairs 2")
    gaps = [np.abs(np.subtract(r["objective"], r["expected"])).mean() for r in (narrow, wide)]
    assert gaps[1] < 0.05 and gaps[1] < gaps[0] / 2
    assert wide["rho"] == pytest.approx(1 / np.pi) and wide["expansivity"] == [1000 / 3, 4]
    assert wide["weight_distribution"][0] < 0.15 < narrow["weight_distribution"][0]


def test_the_noise_level_and_radii_of_the_spike_theorem():
    task = "landscape spike --points 3 --network 4,30,90 --amplitude 2 --noise 3"
    wishart, wigner = planted(task, "--samples 500"), planted(task, "--model wigner")
    size = 30 * 4 * np.log(3 * 30**2 * 90)
    assert wishart["omega"] == pytest.approx((2**2 + 3**2) * np.sqrt(size / 500))
    assert wigner["omega"] == pytest.approx(3 * np.sqrt(size / 90))
    epsilon, noise = max(wigner["weight_distribution"]), wigner["omega"] / 2**2
    assert wigner["radius_truth"] == pytest.approx(2**10 * (2**4 * epsilon**0.5 + noise))
    assert wigner["radius_saddle"] == pytest.approx(2**10 * (2**2 * epsilon**0.25 + noise**0.5))


@pytest.mark.parametrize("exponent", [1, 2, 3])
@pytest.mark.parametrize("dim", [50, 200])
def test_a_planned_run_takes_the_planned_steps(exponent, dim):
    setting = f"--link hermite{exponent} --dim {dim}"
    plan = planted("plan sgd", setting)
    run = planted(
        "sgd",
        setting,
        "--trials 96 --steps",
        3 * plan["steps"],
        "--start-overlap",
        plan["start_overlap"],
    )
    for predicted, measured in [("hitting_time", "hitting_time"), ("steps", "strong_hitting_time")]:
        median = np.median([time or np.inf for time in run[measured]])
        assert plan[predicted] == pytest.approx(median, rel=0.25)
    assert (1 - plan["start_chance"]) ** plan["restarts"] <= 0.05


@pytest.mark.parametrize("model", ["wishart", "wigner"])
@pytest.mark.parametrize("method", ["auto", "pca"])
def test_planned_data_give_the_planned_error(model, method):
    """The squared error goes as one over the samples, so its ratio is theirs."""
    rng, prefix, squares = np.random.default_rng(3), "pca_" * (method == "pca"), []
    plan = planted("plan spike --length 300 --latent-dim 10 --error 0.3 --model", model)
    for _ in range(60 if method == "auto" else 6):
        spike = relu_network(rng, [10, 100, 300])
        if model == "wishart":
            data = wishart(rng, spike, plan[f"{prefix}samples"])
        else:
            data = wigner(rng, spike, plan[f"{prefix}largest_noise"])
        estimate, _ = recover(data, "--prior network.npz --model", model, "--method", method)
        squares.append(2 - 2 * cosine(estimate, spike))
    assert np.median(squares) == pytest.approx(0.3**2, rel=0.3 if method == "auto" else 0.25)
