"""A signal that every sample holds."""

import numpy as np
import pytest
from helpers import cosine
from recordings import (
    beside,
    bump,
    burst,
    correlated,
    fit_prior,
    recover,
    uneven_rows,
    warned,
    white,
    with_holes,
)

STEADY = "--strength steady"


def test_a_smooth_signal_beats_the_average_without_a_prior():
    data = white(np.random.default_rng(0), 100) + bump()
    np.save("truth.npy", bump())
    estimate, report = recover(data, STEADY, "--truth truth.npy")
    assert (report["verdict"], report["test"], report["method"]) == ("found", "signs", "smooth")
    assert report["strength"] == "steady"
    assert report["average_cosine"] == pytest.approx(cosine(data.mean(axis=0), bump()), abs=1e-5)
    assert report["cosine"] > max(0.85, report["average_cosine"] + 0.1)
    assert report["predicted_cosine"] == pytest.approx(report["cosine"], abs=0.1)
    assert estimate @ bump() == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_prior_finds_a_signal_that_the_average_hides_and_keeps_its_sign(sign):
    data = correlated(np.random.default_rng(1), 100) + sign * 0.3 * burst()
    estimate, report = recover(data, STEADY, fit_prior(burst))
    assert (report["verdict"], report["method"]) == ("found", "posterior")
    assert cosine(estimate, burst()) > 0.9 and cosine(data.mean(axis=0), burst()) < 0.5
    # The standard error is 0.03, and the prior shrinks.
    assert estimate @ burst() == pytest.approx(sign * 0.3, abs=0.12)


def test_a_signal_unlike_the_prior_is_only_smoothed():
    data = white(np.random.default_rng(2), 100) + 3 * bump(20)
    estimate, report = recover(data, STEADY, fit_prior(burst))
    assert (report["verdict"], report["method"]) == ("prior_mismatch", "smooth")
    assert cosine(estimate, bump(20)) > 0.97


@pytest.mark.parametrize("noise", [correlated, uneven_rows])
@pytest.mark.parametrize("has_prior", [False, True])
def test_noise_alone_is_not_a_finding(noise, has_prior):
    rng, flags = np.random.default_rng(3), fit_prior(bump) if has_prior else ""
    reports = [recover(noise(rng, 60), STEADY, flags)[1] for _ in range(7)]
    assert sum(report["verdict"] == "no_signal" for report in reports) >= 5


def test_a_background_takes_away_what_both_sets_share():
    rng = np.random.default_rng(4)
    artefact = 3 * bump(20) + 7
    flags = STEADY, beside(white(rng, 200) + artefact)
    assert recover(white(rng, 100) + artefact, *flags)[1]["verdict"] == "no_signal"
    estimate, report = recover(white(rng, 100) + artefact + 1.5 * bump(), *flags)
    assert (report["verdict"], report["test"]) == ("found", "background")
    assert cosine(estimate, bump()) > 0.9


@pytest.mark.parametrize("noise", [white, correlated])
@pytest.mark.parametrize("has_prior", [False, True])
def test_missing_cells_do_not_shrink_the_signal(noise, has_prior):
    rng = np.random.default_rng(5)
    data = with_holes(rng, noise(rng, 200) + 3 * burst(), 0.3)
    estimate, _ = recover(data, STEADY, fit_prior(burst) if has_prior else "")
    assert estimate @ burst() == pytest.approx(3, rel=0.08)


def test_a_default_run_suggests_it_only_if_the_mean_resembles_the_prior():
    noise, prior = white(np.random.default_rng(6), 100), fit_prior(bump)
    _, report = recover(noise + 2 * bump(), prior)
    assert report["verdict"] == "no_signal" and warned(report, STEADY)
    for mean in (0, 10, 2 * burst(20)):
        assert not warned(recover(noise + mean, prior)[1], STEADY)


def test_a_few_rows_give_no_verdict():
    """Four rows have only sixteen patterns of signs."""
    _, report = recover(white(np.random.default_rng(7), 4) + 20 * bump(), STEADY)
    assert (report["verdict"], report["p_value"]) == ("undecided", None)
    assert warned(report, "too few rows")
