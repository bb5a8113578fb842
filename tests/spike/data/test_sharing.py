"""Threads, streaming and ranks leave each noise model's result as it is."""

import json

import numpy as np
import pytest
from helpers import on_ranks, recover
from recordings import (
    beside,
    bump,
    burst,
    correlated,
    factors,
    fit_prior,
    images,
    uneven_rows,
    white,
    with_holes,
    with_spike,
)

ROWS = 200


def coloured(rng):
    levels = np.exp(0.5 * rng.standard_normal((ROWS, 1)))
    return with_spike(rng, correlated(rng, ROWS) * levels, 0.6 * burst()), fit_prior(burst)


def image(rng):
    return with_spike(rng, images(rng, ROWS), 1.5 * burst()), ""


def filtered(rng):
    """Half the bands are silent, so the rows get a dither."""
    spectra = np.fft.rfft(rng.standard_normal((ROWS, 1024)))
    return with_spike(rng, np.fft.irfft(spectra[:, :256], 1024)[:, :128], 2 * burst()), ""


def background(rng):
    return with_spike(rng, factors(rng, ROWS), 2 * burst()), beside(factors(rng, 150))


def flawed(rng):
    data = with_holes(rng, with_spike(rng, white(rng, ROWS), 2 * burst()), 0.1)
    data[150, 7], data[20, 9], data[90], data[199] = 1e4, -1e4, 0, np.nan
    return data, fit_prior(burst)


def gaps(rng):
    return with_holes(rng, with_spike(rng, correlated(rng, ROWS), 1.5 * burst()), 0.1, 4), ""


def steady(rng):
    return uneven_rows(rng, ROWS) + 0.5 * bump(), "--strength steady"


def steady_with_everything(rng):
    data = with_holes(rng, correlated(rng, ROWS) + 0.3 * burst(), 0.05)
    return data, f"--strength steady {beside(correlated(rng, 100))} {fit_prior(burst)}"


def faint(rng):
    """Its p-value is not the least possible, and so shows the resampling's draws."""
    return correlated(rng, ROWS), ""


@pytest.mark.parametrize(
    "case",
    [coloured, image, filtered, background, flawed, gaps, steady, steady_with_everything, faint],
)
def test_the_result_is_the_same(case):
    data, flags = case(np.random.default_rng(0))
    estimate, alone = recover(data, flags, "--threads 1")
    assert alone["verdict"] == ("no_signal" if case is faint else "found")
    for way in ("--threads 2", "--threads 1 --stream-above 0"):
        again, report = recover(data, flags, way)
        assert np.array_equal(again, estimate) and report == alone, way

    done = on_ranks(3, "spike data.npy --out split.npy", flags)
    assert done.returncode == 0, done.stderr
    split = json.loads(done.stdout)
    for key in "verdict test noise_summary samples missing_cells dropped_rows wild_cells".split():
        assert split[key] == alone[key], key
    assert split["p_value"] == pytest.approx(alone["p_value"], abs=0.005)
    assert np.linalg.norm(np.load("split.npy") - estimate) < 1e-3 * np.linalg.norm(estimate)


def test_a_rank_may_hold_only_empty_rows():
    rng = np.random.default_rng(1)
    data = with_spike(rng, correlated(rng, 96), 2 * burst())
    data[:32] = np.nan
    estimate, _ = recover(data)
    done = on_ranks(3, "spike data.npy --out split.npy")
    assert done.returncode == 0, done.stderr
    assert np.linalg.norm(np.load("split.npy") - estimate) < 1e-3 * np.linalg.norm(estimate)
