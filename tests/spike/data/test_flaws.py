"""Missing cells, wild cells, and rows without data."""

import numpy as np
import pytest
from helpers import cosine, wigner
from recordings import (
    bump,
    burst,
    correlated,
    fit_prior,
    recover,
    unit,
    warned,
    white,
    with_holes,
    with_spike,
)


def clean_data(amplitude=2, noise=white):
    rng = np.random.default_rng(0)
    return with_spike(rng, noise(rng, 400), amplitude * burst())


@pytest.mark.parametrize("noise", [white, correlated])
@pytest.mark.parametrize(
    ("amplitude", "run", "has_prior"), [(2, 1, False), (2, 8, False), (6, 8, False), (2, 1, True)]
)
def test_missing_cells_bias_neither_the_amplitude_nor_the_noise(noise, amplitude, run, has_prior):
    """Zeros in the missing cells would take a quarter off the amplitude."""
    data = with_holes(np.random.default_rng(1), clean_data(amplitude, noise), 0.25, run)
    estimate, report = recover(data + 100, fit_prior(burst) if has_prior else "")
    assert (report["verdict"], report["missing_cells"]) == ("found", np.isnan(data).sum())
    assert report["amplitude"] == pytest.approx(amplitude, rel=0.1)
    assert report["noise"] == pytest.approx(1, rel=0.1)
    assert cosine(estimate, burst()) > 0.85


@pytest.mark.parametrize("noise", [white, correlated])
@pytest.mark.parametrize("run", [1, 8])
def test_missing_cells_are_not_a_finding(noise, run):
    rng = np.random.default_rng(2)
    reports = [recover(with_holes(rng, noise(rng, 60) + 50, 0.2, run))[1] for _ in range(4)]
    assert sum(report["verdict"] == "no_signal" for report in reports) >= 3


@pytest.mark.parametrize("noise", [white, correlated])
def test_an_empty_column_is_like_a_constant_one(noise):
    data = clean_data(noise=noise)
    data[:, 60] = 3
    constant, _ = recover(data)
    data[:, 60] = np.nan
    estimate, report = recover(data)
    assert report["constant_columns"] == 1 and estimate[60] == 0
    assert cosine(estimate, constant) > 0.995
    assert report["amplitude"] == pytest.approx(np.linalg.norm(constant), rel=0.03)


@pytest.mark.parametrize("size", [200, -1e30])
def test_a_wild_cell_is_named_and_left_out(size):
    data = clean_data()
    clean, _ = recover(data)
    data[30, 5] = size
    estimate, report = recover(data)
    assert (report["wild_cells"], report["missing_cells"]) == ([[31, 6]], 0)
    assert warned(report, "row 31, column 6") and cosine(estimate, clean) > 0.999


@pytest.mark.parametrize("value", [0, -9999, np.nan])
def test_a_row_without_data_is_named_and_left_out(value):
    data = clean_data() + 40
    without, _ = recover(np.delete(data, 12, axis=0))
    data[12] = value
    estimate, report = recover(data)
    assert (report["dropped_rows"], report["samples"]) == ([13], 400)
    assert warned(report, "row 13") and cosine(estimate, without) > 0.9999
    assert report["amplitude"] == pytest.approx(np.linalg.norm(without), rel=0.01)


def test_outliers_can_be_kept():
    data = clean_data()
    data[30, 5], data[12], data[40] = 200, 9, np.nan
    flags = "--keep-outliers --row-noise even --column-noise even --noise-model white"
    estimate, report = recover(data, flags)
    assert (report["wild_cells"], report["dropped_rows"]) == ([], [41])
    assert abs(unit(estimate)[5]) > 0.9


def test_a_rare_event_and_an_empty_row_of_counts_are_not_flaws():
    rng = np.random.default_rng(3)
    data = white(rng, 200)
    data[50] += 60 * burst()
    counts = rng.poisson(0.01, data.shape).astype(float)
    assert not counts.any(axis=1).all()
    for _, report in (recover(data), recover(counts)):
        assert report["wild_cells"] == report["dropped_rows"] == []


def test_missing_cells_in_a_wigner_matrix():
    rng = np.random.default_rng(4)
    spike = 1.5 * unit(rng.standard_normal(200))
    lost = np.triu(rng.random((200, 200)) < 0.3)
    data = np.where(lost | lost.T, np.nan, wigner(rng, spike, 0.5))
    estimate, report = recover(data, "--model wigner")
    assert report["verdict"] == "found" and cosine(estimate, spike) > 0.9
    assert report["amplitude"] == pytest.approx(1.5, rel=0.07)
    assert report["noise"] == pytest.approx(0.5, rel=0.25)


def test_many_impulses_on_a_clean_signal_do_not_hide_it():
    """Once the wild ones are out, the few columns that keep theirs hold all the noise."""
    rng, found = np.random.default_rng(7), []
    for _ in range(12):
        impulses = 7.0 * rng.poisson(0.02, white(rng, 100).shape)
        estimate, report = recover(with_spike(rng, impulses, 2 * bump(width=25)))
        found.append(report["verdict"] == "found" and cosine(estimate, bump(width=25)) > 0.9)
    assert sum(found) >= 10
