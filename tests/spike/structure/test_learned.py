"""Priors that are learned from the samples."""

import numpy as np
import pytest
from helpers import DECODER, cosine, garments, planted, recover, refusal, wigner, wishart
from recordings import LENGTH, bump, burst, correlated, unit, white, with_spike


def top_component(data):
    return np.linalg.svd(data - data.mean(0), full_matrices=False)[2][0]


def few_entries(rng, count, length):
    return unit(rng.choice([-1.0, 1.0], length) * (rng.permutation(length) < count))


# Each is a spike, its rows, and a floor on the cosine.
KINDS = {
    "smooth": lambda rng: (1.1 * unit(np.sin(np.linspace(0, 5, 600)) + 0.3), 200, 0.85),
    "peaked": lambda rng: (2.5 * unit(1.0 * (np.arange(600) % 250 < 40)), 200, 0.97),
    "periodic": lambda rng: (1.9 * unit(np.cos(1.1 * np.arange(400))), 200, 0.95),
    "sparse": lambda rng: (1.7 * few_entries(rng, 8, 800), 200, 0.95),
    "nonneg": lambda rng: (2 * unit(rng.exponential(1, 800) * (rng.random(800) < 0.25)), 200, 0.8),
    "clustered": lambda rng: (2.4 * unit(rng.choice([-1.0, 2.0], 300)), 200, 0.92),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_structure_is_chosen_and_beats_pca(kind):
    rng = np.random.default_rng(0)
    spike, rows, floor = KINDS[kind](rng)
    data = wishart(rng, spike, rows)
    estimate, report = recover(data)
    assert (report["structure"], report["method"], report["verdict"]) == (kind, "amp", "found")
    assert cosine(estimate, spike) > max(floor, cosine(top_component(data), spike) + 0.02)
    assert report["predicted_cosine"] == pytest.approx(cosine(estimate, spike), abs=0.06)
    assert report["amplitude"] == pytest.approx(np.linalg.norm(spike), rel=0.2)
    named, told = recover(data, "--structure", kind)
    assert told["structure"] == kind and cosine(named, spike) > floor - 0.02


def test_without_structure_the_estimate_is_pcas():
    rng = np.random.default_rng(1)
    data = wishart(rng, 2.5 * unit(rng.standard_normal(300)), 200)
    estimate, report = recover(data)
    assert (report["structure"], report["method"]) == ("none", "pca")
    assert cosine(estimate, top_component(data)) > 0.9999
    smooth = wishart(rng, 3 * bump(), 200)
    for flags in ("--structure none", "--method pca"):
        assert cosine(recover(smooth, flags)[0], top_component(smooth)) > 0.9999


@pytest.mark.parametrize("model", ["wishart", "wigner"])
def test_a_garment_is_found_below_pcas_threshold(model):
    rng, spike = np.random.default_rng(2), garments()[1]
    data = wishart(rng, 1.1 * spike, 200) if model == "wishart" else wigner(rng, spike, 1.7)
    estimate, report = recover(data, "--shape 28x28 --model", model)
    assert report["p_value"] < 0.002 and report["eigenvalue_p_value"] > 0.05
    assert report["structure_p_value"] <= report["p_value"]
    assert cosine(estimate, spike) > 0.7 > 0.3 > cosine(top_component(data), spike)


def test_p_values_hold_their_level_in_white_noise():
    rng = np.random.default_rng(3)
    p_values = np.array([recover(white(rng, 60))[1]["p_value"] for _ in range(120)])
    assert np.mean(p_values < 0.05) <= 0.09 and 0.25 < np.mean(p_values < 0.5) < 0.6


def test_a_small_matrix_of_noise_is_rarely_a_clear_finding():
    rng = np.random.default_rng(4)
    p_values = [recover(rng.standard_normal((30, 6)))[1]["p_value"] for _ in range(120)]
    assert np.sum(np.less(p_values, 0.002)) <= 1


def test_pca_predicts_no_cosine_inside_the_noise():
    rng = np.random.default_rng(5)
    reports = [recover(white(rng, 100), "--method pca")[1] for _ in range(20)]
    assert sum(report["predicted_cosine"] > 0 for report in reports) <= 1


@pytest.mark.parametrize(
    "noise",
    [
        lambda rng: correlated(rng, 200),
        lambda rng: white(rng, 200) * np.exp(0.5 * rng.standard_normal(LENGTH)) / 2,
        lambda rng: rng.standard_t(3, (200, LENGTH)) / 2,
    ],
)
def test_it_gains_in_noise_that_is_not_white(noise):
    rng = np.random.default_rng(6)
    data = with_spike(rng, noise(rng), 1.2 * burst())
    estimate, report = recover(data)
    assert report["verdict"] == "found" and report["structure"] != "none"
    assert cosine(estimate, burst()) > max(
        0.9, cosine(recover(data, "--structure none")[0], burst())
    )
    assert report["predicted_cosine"] == pytest.approx(cosine(estimate, burst()), abs=0.05)


@pytest.mark.parametrize("spread", [0, 0.4])
def test_a_very_sparse_spike_is_not_taken_for_loud_columns(spread):
    rng = np.random.default_rng(7)
    spike = 1.8 * few_entries(rng, 3, 600)
    noise = rng.standard_normal((200, 600)) * np.exp(spread * rng.standard_normal((200, 1)))
    estimate, report = recover(with_spike(rng, noise, spike))
    assert report["column_noise"] == "even" and cosine(estimate, spike) > 0.98
    assert report["amplitude"] == pytest.approx(1.8, rel=0.2)


def test_threads_and_units_change_nothing():
    data = wishart(np.random.default_rng(8), 1.3 * garments()[2], 150).reshape(-1, 28, 28)
    estimate, report = recover(data, "--components 3 --threads 1")
    assert planted("spike data.npy --components 3 --threads 2") == report
    assert recover(1e-12 * data, "--components 3")[0][0] * 1e12 == pytest.approx(
        estimate[0], abs=1e-3
    )


def test_a_structure_is_refused_where_none_is_learned():
    np.save("data.npy", wishart(np.random.default_rng(9), garments()[0], 30))
    assert "excludes --prior" in refusal(2, "spike data.npy --structure smooth --prior", DECODER)
    assert "--method auto" in refusal(2, "spike data.npy --structure smooth --method pca")
    assert "--strength varying" in refusal(2, "spike data.npy --structure smooth --strength steady")
