"""The default method on bias-free ReLU networks, from tiny noise to enormous."""

import numpy as np
import pytest
from helpers import cosine, recover, relu_network, wigner, wishart

WIGNER = "--model wigner --prior network.npz"


def scores(widths, noise, methods, draws):
    """Each method's cosines, and the reports of the first."""
    rng, cosines, reports = np.random.default_rng(0), [], []
    for _ in range(draws):
        spike = relu_network(rng, widths)
        data = wigner(rng, spike, noise)
        found = [recover(data, WIGNER, "--method", method) for method in methods]
        cosines.append([cosine(estimate, spike) for estimate, _ in found])
        reports.append(found[0][1])
    return np.transpose(cosines), reports


@pytest.mark.parametrize(("noise", "method"), [(0.05, "mm"), (1, "amp"), (2, "amp"), (300, "amp")])
def test_auto_keeps_up_with_the_best_method(noise, method):
    (auto, *rivals), reports = scores([20, 80, 250], noise, ("auto", "mm", "amp", "mean"), 16)
    assert {report["method"] for report in reports} == {method}
    assert np.mean(1 - auto) < 1.07 * min(np.mean(1 - rival) for rival in rivals)


def test_the_predicted_cosine_holds_in_heavy_noise():
    (auto,), reports = scores([40, 160, 500], 2.3, ("auto",), 16)
    assert np.mean([each["predicted_cosine"] for each in reports]) == pytest.approx(
        auto.mean(), abs=0.03
    )


def test_what_the_search_misses_is_made_up_and_counted():
    """So narrow a network has minima at its kinks, which are far deeper than this noise."""
    (auto, mm), reports = scores([40, 60, 150], 0.02, ("auto", "mm"), 10)
    error, pca_error = np.mean(1 - auto**2), 0.02**2
    assert error < 1.1 * pca_error < np.mean(1 - mm**2) / 3
    predicted = np.mean([1 - each["predicted_cosine"] ** 2 for each in reports])
    assert 0.7 < predicted / error < 1.6


@pytest.mark.parametrize(("missing", "flags"), [(0.3, ""), (0, "--noise 0.7")])
def test_noise_is_not_taken_for_what_the_search_missed(missing, flags):
    rng, errors = np.random.default_rng(3), []
    for _ in range(6):
        spike = 30 * relu_network(rng, [10, 80, 400])
        data = wishart(rng, spike, 300)
        data[rng.random(data.shape) < missing] = np.nan
        found = (
            recover(data, f"--prior network.npz {flags} --method", method)[0]
            for method in ("auto", "mm")
        )
        errors.append([1 - cosine(estimate, spike) for estimate in found])
    auto, mm = np.mean(errors, axis=0)
    assert auto < 1.2 * mm


def test_a_chance_eigenvalue_does_not_capture_the_estimate():
    """Noise passes its edge one time in a hundred. Here its top eigenvalue is put there."""
    rng, noise = np.random.default_rng(1), 3
    for _ in range(4):
        spike = relu_network(rng, [40, 160, 600])
        values, vectors = np.linalg.eigh(wigner(rng, spike, noise))
        values[-1] = noise * (2 + 2.6 * len(spike) ** (-2 / 3))
        data = (vectors * values) @ vectors.T
        estimate, report = recover((data + data.T) / 2, WIGNER)
        assert report["eigenvalue_p_value"] < 0.01
        assert cosine(estimate, spike) > 0.6 and report["amplitude"] < 1.5


def test_correlated_noise_leaves_the_priors_mean_at_worst():
    rng, seen = np.random.default_rng(2), []
    for _ in range(12):
        spike = relu_network(rng, [10, 60, 150])
        data = wishart(rng, 0 * spike, 200)
        data = data + np.roll(data, 1, axis=1) / 2
        found = (
            recover(data, "--prior network.npz --method", method)[0] for method in ("auto", "mean")
        )
        seen.append(cosine(*found))
    assert np.median(seen) > 0.98
