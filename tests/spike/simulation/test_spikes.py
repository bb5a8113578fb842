"""Several spikes in simulated data."""

import numpy as np
import pytest
from helpers import DECODER, garments, planted, refusal

SPIKES = np.random.default_rng(0).standard_normal((3, 40))


def simulate(*flags, spikes=None):
    if spikes is not None:
        np.save("spikes.npy", spikes)
        flags = ("--spike spikes.npy", *flags)
    report = planted("simulate spike --out data.npy --truth truth.npy", *flags)
    return np.load("data.npy").astype(float), np.load("truth.npy"), report


def scaled(spikes, amplitudes):
    return spikes * (np.array(amplitudes) / np.linalg.norm(spikes, axis=1))[:, None]


@pytest.mark.parametrize(
    ("flags", "amplitudes"),
    [
        ("--amplitudes 3,2,0", [3, 2, 0]),
        ("--components 3 --amplitudes '3, 2, 0.5'", [3, 2, 0.5]),
        ("--components 3 --amplitude 2", [2, 2, 2]),
        ("--components 3", np.linalg.norm(SPIKES, axis=1)),
    ],
)
def test_each_spike_has_its_amplitude(flags, amplitudes):
    _, truth, report = simulate(flags, spikes=SPIKES)
    np.testing.assert_allclose(truth, scaled(SPIKES, amplitudes), atol=1e-12)
    assert report["components"] == 3 and report["amplitudes"] == pytest.approx(amplitudes)


def test_strengths_are_independent_standard_normals():
    data, truth, _ = simulate("--amplitudes 3,2,1 --noise 0 --samples 20000", spikes=SPIKES)
    strengths = np.linalg.lstsq(truth.T, data.T, rcond=None)[0]
    np.testing.assert_allclose(strengths.T @ truth, data, atol=1e-5)
    np.testing.assert_allclose(strengths @ strengths.T / 20000, np.eye(3), atol=0.04)
    assert np.mean(strengths**4, axis=1) == pytest.approx(3, abs=0.25)


def test_a_wigner_matrix_adds_each_spike_s_square_to_the_same_noise():
    noise = simulate("--model wigner --noise 2 --amplitude 0", spikes=SPIKES[0])[0]
    data, truth, _ = simulate("--model wigner --noise 2 --amplitudes 3,2,1", spikes=SPIKES)
    np.testing.assert_allclose(data, noise + truth.T @ truth, atol=1e-5)


def test_further_spikes_leave_the_first_and_the_noise_as_they_are():
    flags = "--prior", DECODER, "--noise 0.5 --correlation 0.3 --background blank.npy"
    alone, first, _ = simulate(*flags, "--amplitude 2")
    blank = np.load("blank.npy")
    data, truth, _ = simulate(*flags, "--amplitudes 2,0,0")
    assert np.array_equal(data, alone) and np.array_equal(truth[0], first)
    simulate(*flags, "--components 3")
    assert np.array_equal(np.load("blank.npy"), blank)


@pytest.mark.parametrize("source", [("--prior", DECODER), ("--network 5,20,60",)])
def test_draws_from_a_prior_differ(source):
    _, truth, _ = simulate(*source, "--components 4")
    assert np.linalg.norm(truth, axis=1) == pytest.approx([1] * 4)
    assert np.linalg.matrix_rank(truth, 1e-3) == 4


def test_only_the_flags_make_an_array_several_spikes():
    images = garments()[:3].reshape(3, 28, 28)
    data, truth, _ = simulate("--samples 5 --components 3", spikes=images)
    assert (data.shape, truth.shape) == ((5, 28, 28), (3, 784))
    data, truth, _ = simulate("--samples 5", spikes=images)
    assert (data.shape, truth.shape) == ((5, 3, 28, 28), (3 * 784,))


@pytest.mark.parametrize(
    ("status", "flags", "message"),
    [
        (2, "--amplitudes 1,2,3 --amplitude 1", "--amplitudes excludes --amplitude"),
        (2, "--components 3 --amplitudes 1,2", "one number for each spike: 3, not 2"),
        (2, "--amplitudes 1,-2,3", "not '1,-2,3'"),
        (2, "--amplitudes 1,,3", "not '1,,3'"),
        (2, "--amplitudes 1,nan,3", "not '1,nan,3'"),
        (2, "--amplitudes 1,2x,3", "not '1,2x,3'"),
        (2, "--components 3 --strength steady", "several spikes need --strength varying"),
        (2, "--components 101", "--components"),
        (1, "--components 2", "spikes.npy is 3x40, but needs a row or an image for each of the 2"),
    ],
)
def test_what_does_not_fit_is_refused(status, flags, message):
    np.save("spikes.npy", SPIKES)
    assert message in refusal(status, "simulate spike --spike spikes.npy --out data.npy", flags)


def test_a_zero_spike_and_too_long_a_list_are_refused():
    np.save("spikes.npy", SPIKES * [[1], [0], [1]])
    command = "simulate spike --out data.npy"
    assert "a spike is zero" in refusal(1, command, "--spike spikes.npy --components 3")
    assert "up to 100" in refusal(2, command, "--network 2,9 --amplitudes", ",".join("1" * 101))
