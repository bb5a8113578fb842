"""Correlated and uneven noise: a spike is found in it, and it is never taken for one."""

import numpy as np
import pytest
from helpers import ROOT, cosine, planted, refusal, wigner
from recordings import (
    LENGTH,
    bump,
    burst,
    correlated,
    factors,
    fit_prior,
    images,
    recover,
    uneven_rows,
    unit,
    warned,
    white,
    with_spike,
)


def top_component(data):
    rows = data.reshape(len(data), -1)
    return np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)[2][0]


@pytest.mark.parametrize(
    ("noise", "amplitude", "model", "rows", "test"),
    [
        (correlated, 0.8, "stationary", "even", "shifts"),
        (images, 1.2, "stationary", "even", "shifts"),
        (uneven_rows, 0.7, "white", "uneven", "theory"),
    ],
)
def test_a_spike_that_pca_misses_is_recovered(noise, amplitude, model, rows, test):
    rng = np.random.default_rng(0)
    data = with_spike(rng, noise(rng, 400), amplitude * burst())
    estimate, report = recover(data)
    assert (report["verdict"], report["test"]) == ("found", test)
    assert (report["noise_model"], report["row_noise"]) == (model, rows)
    assert (report["samples"], report["columns"]) == (400, LENGTH)
    assert cosine(top_component(data), burst()) < 0.3 and cosine(estimate, burst()) > 0.75
    assert report["predicted_cosine"] == pytest.approx(cosine(estimate, burst()), abs=0.1)
    assert report["amplitude"] == pytest.approx(amplitude, rel=0.25)
    assert report["noise"] == pytest.approx(1, rel=0.1)


def test_a_prior_helps_in_correlated_noise():
    rng = np.random.default_rng(1)
    data = with_spike(rng, correlated(rng, 200), 0.3 * burst())
    estimate, report = recover(data, fit_prior(burst))
    assert report["verdict"] == "found"
    assert cosine(estimate, burst()) > 0.9 > cosine(recover(data)[0], burst())


@pytest.mark.parametrize("noise", [correlated, images, uneven_rows])
@pytest.mark.parametrize("has_prior", [False, True])
def test_noise_alone_is_not_a_finding(noise, has_prior):
    rng, flags = np.random.default_rng(2), fit_prior(burst) if has_prior else ""
    reports = [recover(noise(rng, 100), flags)[1] for _ in range(7)]
    assert sum(report["verdict"] == "no_signal" for report in reports) >= 5
    assert np.median([report["p_value"] or 1 for report in reports]) > 0.1


def test_correlated_noise_alone_gets_a_small_amplitude():
    """At PCA's threshold the predicted cosine is zero only up to rounding."""
    rng = np.random.default_rng(12)
    assert max(recover(images(rng, 400))[1]["amplitude"] for _ in range(4)) < 3


def test_white_noise_is_left_alone_even_beside_a_smooth_spike():
    rng = np.random.default_rng(3)
    data = with_spike(rng, white(rng, 300), 4 * unit(np.hanning(LENGTH)))
    estimate, report = recover(data, "--structure none")
    assert (report["noise_summary"], report["test"]) == ("white", "theory")
    assert cosine(estimate, top_component(data)) > 0.9999


def one_loud_row(rng):
    return white(rng, 200) * np.where(np.arange(200) == 17, 30, 1)[:, None]


def rare_counts(rng):
    return rng.poisson(0.02, (200, LENGTH)).astype(float)


def sparse_bits(rng):
    return (rng.random((200, LENGTH)) < rng.uniform(0.005, 0.05, LENGTH)).astype(float)


@pytest.mark.parametrize("noise", [one_loud_row, rare_counts, sparse_bits])
def test_noise_that_is_far_from_gaussian_is_not_a_finding(noise):
    rng = np.random.default_rng(4)
    assert sum(recover(noise(rng))[1]["verdict"] == "found" for _ in range(8)) <= 1


@pytest.mark.parametrize(
    ("noise", "cause", "advises_background"),
    [
        (lambda rng: factors(rng, 300, count=8), "many components", True),
        (lambda rng: np.cumsum(white(rng, 300), axis=0), "resembles the next", False),
    ],
)
def test_the_verdict_is_withheld_where_no_test_holds(noise, cause, advises_background):
    _, report = recover(noise(np.random.default_rng(5)))
    assert (report["verdict"], report["p_value"], report["test"]) == ("undecided", None, "none")
    assert report["predicted_cosine"] == 0 and warned(report, cause)
    assert warned(report, "--background") == advises_background


def heavy_wigner(rng, size=200):
    entries = np.triu(rng.standard_t(2.5, (size, size)))
    return (entries + np.triu(entries, 1).T) / np.sqrt(5 * size)


def test_heavy_tails_in_a_wigner_matrix_are_clipped():
    rng = np.random.default_rng(6)
    reports = [recover(heavy_wigner(rng), "--model wigner")[1] for _ in range(8)]
    assert sum(report["verdict"] == "no_signal" for report in reports) >= 7
    spike = unit(rng.choice([-1.0, 1.0], 200))
    data = heavy_wigner(rng) + 1.5 * np.outer(spike, spike)
    estimate, report = recover(data, "--model wigner")
    assert report["verdict"] == "found" and warned(report, "clipped")
    assert cosine(estimate, spike) > 0.85
    assert report["amplitude"] == pytest.approx(1.5**0.5, rel=0.15)
    assert recover(data, "--model wigner --keep-outliers")[1]["verdict"] == "undecided"
    assert not warned(recover(wigner(rng, spike, 0.5), "--model wigner")[1], "clipped")


@pytest.mark.parametrize(
    ("noise", "flags", "key", "value"),
    [
        (correlated, "--noise-model white", "noise_model", "white"),
        (white, "--noise-model stationary", "noise_model", "stationary"),
        (uneven_rows, "--row-noise even", "row_noise", "even"),
        (white, "--row-noise uneven", "row_noise", "uneven"),
        (white, "--column-noise uneven", "column_noise", "uneven"),
        (correlated, "--noise 1", "noise_model", "white"),
    ],
)
def test_a_named_model_is_obeyed(noise, flags, key, value):
    data = noise(np.random.default_rng(7), 150)
    assert recover(data, flags)[1][key] == value != recover(data)[1][key]


@pytest.mark.parametrize("noise", [correlated, uneven_rows])
def test_pca_stays_pca_and_says_that_the_noise_is_not_white(noise):
    rng = np.random.default_rng(8)
    data = with_spike(rng, noise(rng, 300), 0.8 * burst())
    estimate, report = recover(data, "--method pca --column-noise even")
    assert cosine(estimate, top_component(data)) > 0.999
    assert warned(report, "use --method auto") and "left as it is" in report["noise_summary"]


def test_pca_whitens_when_told_to():
    rng = np.random.default_rng(9)
    data = with_spike(rng, correlated(rng, 400), 0.8 * burst())
    assert cosine(recover(data, "--method pca --noise-model stationary")[0], burst()) > 0.75


def test_a_flat_file_with_a_shape_is_an_image():
    rng = np.random.default_rng(10)
    data = with_spike(rng, images(rng, 200), 1.5 * burst())
    flat = data.reshape(200, -1)
    estimate = recover(data)[0].ravel()
    assert np.array_equal(recover(flat, "--shape 8x16")[0].ravel(), estimate)
    assert not np.array_equal(recover(flat)[0].ravel(), estimate)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--noise-model pink", "not 'pink'"),
        ("--noise-model factors", "needs --background"),
        ("--noise 1 --noise-model stationary", "excludes any other --noise-model"),
        ("--noise 1 --row-noise uneven", "excludes --row-noise uneven"),
        ("--model wigner --noise-model white", "only with --model wishart"),
        ("--model wigner --background data.npy", "only with --model wishart"),
        ("--model wigner --strength steady", "only with --model wishart"),
        ("--strength steady --method pca", "only with --method auto"),
        ("--strength steady --no-center", "excludes --no-center"),
        ("--strength steady --compare", "only with --strength varying"),
        ("--shape 9x9", "128"),
    ],
)
def test_wrong_calls(flags, cause):
    np.save("data.npy", white(np.random.default_rng(11), LENGTH))
    assert cause in refusal(2, "spike data.npy", flags)


def locked_hum(rng, rows):
    """Each of four sources has its own phases, and the rows start whole periods apart."""
    phases = rng.uniform(0, 2 * np.pi, (4, 3, 1))[rng.integers(4, size=rows)]
    waves = np.cos(2 * np.pi * np.outer([9, 18, 27], np.arange(LENGTH)) / LENGTH + phases)
    return correlated(rng, rows) + waves.sum(axis=1)


def ringing(rng, rows):
    return np.fft.irfft(np.fft.rfft(correlated(rng, rows))[:, : LENGTH // 4], LENGTH)


@pytest.mark.parametrize("noise", [locked_hum, ringing])
def test_hum_and_ringing_are_not_findings(noise):
    rng = np.random.default_rng(7)
    verdicts = [recover(noise(rng, 150))[1]["verdict"] for _ in range(5)]
    assert verdicts.count("found") <= 1 and "undecided" in verdicts


@pytest.mark.parametrize("amplitude", [6, 12])
def test_a_strong_wave_packet_is_not_taken_for_hum(amplitude):
    rng = np.random.default_rng(0)
    estimate, report = recover(with_spike(rng, correlated(rng, 400), amplitude * burst(60, 10)))
    assert report["verdict"] == "found" and cosine(estimate, burst(60, 10)) > 0.98
    assert report["amplitude"] == pytest.approx(amplitude, rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_a_local_spike_in_correlated_noise_is_told_from_a_loud_column(seed):
    rng, spike = np.random.default_rng(seed), unit(burst() + 0.7 * bump())
    noise = correlated(rng, 1000)
    estimate, report = recover(with_spike(rng, noise, 3 * spike))
    assert report["column_noise"] == "even" and not warned(report, "second spike")
    assert cosine(estimate, spike) > 0.99
    noise[:, 20] *= 4
    estimate, report = recover(with_spike(rng, noise, 3 * spike))
    assert report["column_noise"] == "uneven" and cosine(estimate, spike) > 0.95


@pytest.mark.parametrize("seed", range(6))
def test_spikes_that_were_not_asked_for_are_not_correlated_noise(seed):
    # The README's example: the first garment is broad, and PCA can barely see the third.
    spikes = ("--spike", ROOT / "examples/data/garments.npy", "--amplitudes 3,2.5,2")
    planted("simulate spike", *spikes, f"--samples 400 --seed {seed} --out rows.npy")
    report = planted("spike rows.npy")
    assert (report["verdict"], report["noise_model"]) == ("found", "white")
