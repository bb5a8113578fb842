"""Several spikes at once."""

import itertools

import numpy as np
import pytest
from helpers import DECODER, garments, recover, refusal, wigner
from recordings import LENGTH, beside, bump, burst, correlated, factors, warned, white, with_holes


def unit_rows(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def mixed(rng, noise, amplitudes, spikes):
    return noise + rng.standard_normal((len(noise), len(spikes))) * amplitudes @ spikes


def matched(estimates, spikes):
    """Each estimate's cosine with its spike, under the best pairing."""
    table = np.abs(unit_rows(estimates) @ spikes.T)
    orders = itertools.permutations(range(len(spikes)))
    return max((table[range(len(spikes)), order] for order in orders), key=np.sum)


def in_span(rows, spanning):
    return np.linalg.norm(unit_rows(rows) @ np.linalg.qr(spanning.T)[0], axis=1)


def dense(rng, count, length):
    return unit_rows(rng.standard_normal((count, length)))


@pytest.mark.parametrize("count", [3, 40])
def test_pca_gives_the_singular_vectors(count):
    rng = np.random.default_rng(0)
    data = mixed(rng, white(rng, 150), [6, 4, 3], dense(rng, 3, LENGTH))
    estimates, report = recover(data, "--method pca --components", count)
    axes = np.linalg.svd(data - data.mean(0), full_matrices=False)[2]
    assert np.abs(np.sum(unit_rows(estimates) * axes[:count], axis=1)) == pytest.approx(1, abs=1e-4)
    assert report["amplitudes"][:3] == pytest.approx([6, 4, 3], rel=0.2)
    assert np.count_nonzero(report["predicted_cosines"]) == 3
    assert report["noise"] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("model", "amplitudes"), [("wishart", [5, 4, 3]), ("wigner", [2.5, 2, 1.7])]
)
def test_a_prior_tells_overlapping_garments_apart(model, amplitudes):
    rng, spikes = np.random.default_rng(1), garments()[:3]
    if model == "wishart":
        data = mixed(rng, rng.standard_normal((400, 784)), amplitudes, spikes)
    else:
        data = wigner(rng, np.zeros(784), 1) + spikes.T * np.square(amplitudes) @ spikes
    np.save("truth.npy", spikes)
    flags = "--components 3 --truth truth.npy --model", model
    estimates, report = recover(data, *flags, "--prior", DECODER)
    cosines = matched(estimates, spikes)
    assert cosines.min() > 0.95 and report["pca_cosine"] < 0.7 and report["basis"] == "separate"
    assert report["cosines"] == pytest.approx(cosines)
    assert report["predicted_cosines"] == pytest.approx(cosines, abs=0.03)
    assert report["amplitudes"] == pytest.approx(amplitudes, rel=0.15)
    assert max(report["p_values"]) < 0.05

    estimates, report = recover(data, *flags, "--shape 28x28")
    assert report["basis"] == "orthogonal"
    assert unit_rows(estimates) @ unit_rows(estimates).T == pytest.approx(np.eye(3), abs=1e-9)
    assert report["span_cosine"] == pytest.approx(in_span(spikes, estimates).mean())
    assert report["span_cosine"] > report["pca_span_cosine"]
    assert report["predicted_cosines"] == pytest.approx(in_span(estimates, spikes), abs=0.05)


def test_sparse_spikes_of_one_amplitude_come_apart():
    rng = np.random.default_rng(2)
    spikes = unit_rows(rng.standard_normal((4, 500)) * (rng.random((4, 500)) < 0.04))
    estimates, report = recover(
        mixed(rng, rng.standard_normal((300, 500)), 4, spikes), "--components 4"
    )
    assert report["basis"] == "sparse" and matched(estimates, spikes).min() > 0.98


@pytest.mark.parametrize("count", [0, 1, 7, 60])
def test_auto_counts_the_spikes(count):
    rng = np.random.default_rng(3)
    noise = rng.standard_normal((500, 200))
    estimates, report = recover(mixed(rng, noise, 5, dense(rng, count, 200)), "--components auto")
    assert estimates.shape == (count, 200) and report["components"] == count
    assert len(report["amplitudes"]) == len(report["p_values"]) == count
    assert report["noise"] == pytest.approx(1, abs=0.02)
    assert report["verdict"] == ("found" if count else "no_signal")


def test_auto_counts_smooth_spikes_that_pca_does_not_see():
    rng, places = np.random.default_rng(4), np.linspace(0, np.pi, 1000)
    spikes = unit_rows(np.cos(np.outer([1, 2, 3], places)))
    data = mixed(rng, rng.standard_normal((200, 1000)), 1.1, spikes)
    estimates, report = recover(data, "--components auto")
    assert report["components"] == 3 and report["warnings"] == []
    assert in_span(spikes, estimates).min() > 0.85
    assert recover(data, "--components auto --structure none")[1]["components"] == 0


def test_components_beyond_the_spikes_are_no_findings():
    rng = np.random.default_rng(5)
    data = mixed(rng, white(rng, 200), [4, 3], np.array([bump(30), burst()]))
    estimates, report = recover(data, "--components 12")
    assert report["finding"].startswith("Found 2 of the 12 spikes")
    assert min(report["p_values"][2:]) > 0.05 and not any(report["predicted_cosines"][2:])
    assert unit_rows(estimates) @ unit_rows(estimates).T == pytest.approx(np.eye(12), abs=1e-9)


@pytest.mark.parametrize("method", ["auto", "pca"])
@pytest.mark.parametrize("kind", ["dense", "sparse", "smooth"])
def test_further_spikes_leave_the_noise_as_it_is(kind, method):
    rng = np.random.default_rng(6)
    spikes = {
        "dense": dense(rng, 9, 300),
        "sparse": unit_rows(dense(rng, 9, 300) * (rng.random((9, 300)) < 0.06)),
        "smooth": unit_rows(
            np.exp(-0.5 * ((np.arange(300) - rng.uniform(0, 300, (9, 1))) / 3) ** 2)
        ),
    }[kind]
    data = mixed(rng, rng.standard_normal((300, 300)), np.geomspace(20, 3, 9), spikes)
    report = recover(data, "--method", method)[1]
    assert report["noise_summary"] == "white" and report["noise"] == pytest.approx(1, abs=0.015)


@pytest.mark.parametrize("kind", ["correlated", "factors", "missing", "columns"])
def test_two_spikes_under_each_noise_model(kind):
    rng, spikes = np.random.default_rng(7), np.array([burst(40), burst(90, 6)])
    noise = {
        "correlated": correlated(rng, 400),
        "factors": factors(rng, 400),
        "missing": with_holes(rng, white(rng, 400), 0.2),
        "columns": white(rng, 400) * np.exp(0.4 * rng.standard_normal(LENGTH)),
    }[kind]
    flags = [beside(factors(rng, 600))] if kind == "factors" else []
    estimates, report = recover(mixed(rng, noise, [3, 2], spikes), "--components 2", *flags)
    assert max(report["p_values"]) < 0.01 and matched(estimates, spikes).min() > 0.93
    assert report["amplitudes"] == pytest.approx([3, 2], rel=0.15)
    assert report["noise"] == pytest.approx(np.nanstd(noise), rel=0.05)


def test_an_open_count_takes_correlation_for_signal_and_says_so():
    data = correlated(np.random.default_rng(8), 200)
    report = recover(data, "--components auto")[1]
    assert report["noise_model"] == "white" and report["components"] > 5
    assert warned(report, "--noise-model stationary")
    assert recover(data, "--components auto --noise-model stationary")[1]["components"] == 0
    assert recover(data, "--components 3")[1]["verdict"] == "no_signal"


def test_rows_that_wander_are_not_counted_as_spikes():
    data = np.cumsum(white(np.random.default_rng(9), 300), axis=0)
    assert recover(data, "--components auto")[1]["verdict"] == "undecided"


@pytest.mark.parametrize("count", [3, 5])
def test_data_without_noise(count):
    rng, spikes = np.random.default_rng(10), garments()[:3]
    data = mixed(rng, np.zeros((100, 784)), [3, 2, 1], spikes)
    for flags in ((), ("--prior", DECODER)):
        estimates, _ = recover(data, "--components", count, *flags)
        # A prior fills in the constant columns.
        assert in_span(spikes, estimates[:3] * spikes.any(axis=0)) == pytest.approx(1, abs=1e-4)


def test_counts_that_cannot_be_met_are_refused():
    np.save("data.npy", np.random.default_rng(11).standard_normal((8, 30)))
    for text in ("0", "2.5", "101", "many"):
        assert "from 1 to 100" in refusal(2, "spike data.npy --components", text)
    assert "at most 7 directions" in refusal(1, "spike data.npy --components 8")
    assert "--method auto" in refusal(2, "spike data.npy --components auto --method pca")
    assert "--method" in refusal(2, "spike data.npy --components 2 --method nonneg")
    assert "one component" in refusal(2, "spike data.npy --components 2 --compare")
