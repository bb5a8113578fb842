"""The signal that the components leave."""

import numpy as np
import pytest
from helpers import garments, planted
from recordings import LENGTH, bump, uneven_rows, unit, white, with_holes, with_spike
from recoveries import apply, best_pca_error, error, fit, noise_covariance, peaks, read_saved

AUTO = "--components auto"


def moving_garments(rng, rows):
    picked = garments().reshape(-1, 28, 28)[rng.integers(24, size=rows)]
    return 30 * np.array([np.roll(image, rng.integers(-2, 3, 2), (0, 1)) for image in picked])


@pytest.mark.parametrize("signals", [peaks, moving_garments])
def test_fitted_and_new_rows_beat_the_best_rank(signals):
    rng = np.random.default_rng(0)
    clean = signals(rng, 400)
    data = clean + rng.standard_normal(clean.shape)
    _, denoised, report = fit(data[:200], AUTO)
    best = best_pca_error(data[:200], clean[:200])
    assert report["remainder_share"] > 0
    assert error(denoised, clean[:200]) < 0.7 * best
    assert error(apply(data[200:])[1], clean[200:]) < 0.75 * best


def test_a_remainder_is_not_taken_for_noise_or_for_uneven_noise():
    rng = np.random.default_rng(6)
    clean = moving_garments(rng, 150)
    clean = clean + np.roll(clean, 1, axis=2)  # blurred, so that high frequencies hold only noise
    clean = (clean + np.roll(clean, 1, axis=1)) / 2
    report = fit(clean + rng.standard_normal(clean.shape), AUTO)[2]
    metadata, arrays = read_saved()
    assert report["row_noise"] == report["column_noise"] == "uneven" and report["noise"] > 1.02
    assert metadata["rows"] == "even"
    assert np.diag(noise_covariance(metadata, arrays)) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("flags", ["--components 3", f"{AUTO} --structure none"])
def test_other_settings_keep_to_the_components(flags):
    rng = np.random.default_rng(1)
    _, denoised, report = fit(peaks(rng, 200) + white(rng, 200), flags)
    assert 0 < np.linalg.matrix_rank(denoised - denoised.mean(axis=0), 1e-3) <= report["components"]


def test_spikes_in_white_noise_have_no_remainder():
    rng = np.random.default_rng(2)
    for spike in [3 * bump(), 3 * unit(rng.standard_normal(LENGTH))] * 10:
        report = fit(with_spike(rng, white(rng, 100), spike), AUTO)[2]
        assert "remainder_share" not in report


def test_gaps_are_filled_from_their_neighbours():
    rng = np.random.default_rng(3)
    clean = peaks(rng, 300)
    data = clean + 0.5 * white(rng, 300)
    holed = with_holes(rng, data, 0.2)
    lost = np.isnan(holed)
    assert error(fit(holed, AUTO)[1][lost], clean[lost]) < 0.5 * 0.5**2


@pytest.mark.parametrize("axis", ["rows", "columns"])
def test_noise_that_is_truly_uneven_stays_so(axis):
    rng = np.random.default_rng(4)
    levels = np.exp(0.5 * rng.standard_normal(LENGTH))
    noise = uneven_rows(rng, 300) if axis == "rows" else levels * white(rng, 300)
    clean = peaks(rng, 300)
    denoised = fit(clean + noise, AUTO)[1]
    metadata, arrays = read_saved()
    assert metadata["rows"] == "uneven" if axis == "rows" else arrays["taps"].std() > 0.3
    assert error(denoised, clean) < 0.7 * best_pca_error(clean + noise, clean)


def test_threads_change_nothing():
    rng = np.random.default_rng(5)
    fit(with_holes(rng, peaks(rng, 3000) + white(rng, 3000), 0.01), AUTO)
    planted("spike data.npy --denoised many.npy --threads 3", AUTO)
    assert np.array_equal(np.load("many.npy"), np.load("denoised.npy"))
    planted("apply recovery.safetensors data.npy --denoised many.npy --threads 3")
    assert np.array_equal(np.load("many.npy"), apply(np.load("data.npy"))[1])
