"""Marginal effects, and the terms that the rows do not determine."""

import numpy as np
import pytest
from known_tables import draw, fit, fit_named, named, predict
from scipy.special import expit

SITES = np.array(["north", "south", "west"])


def study(seed, rows, family):
    """The columns are the same for every seed."""
    fixed, rng = np.random.default_rng(0), np.random.default_rng(seed)
    table = {
        "age": fixed.normal(50, 10, rows),
        "dose": fixed.standard_normal(rows),
        "sex": fixed.integers(1, 3, rows),
        "site": fixed.choice(SITES, rows),
        "treated": fixed.integers(0, 2, rows),
    }
    index = (
        (table["age"] - 50) / 15 - table["dose"] / 2 + table["sex"] / 2 - (table["site"] == "west")
    )
    value = table["treated"] / 2 - 3 * np.tanh(index - 0.5)
    y = rng.normal(value, 0.5) if family == "gaussian" else 1 * (rng.random(rows) < expit(value))
    return {**table, "y": y}


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_marginal_effects_are_the_mean_changes_in_the_models_predictions(family):
    table = study(1, 3000, family)
    report = fit_named(table, "--linear treated")

    def change(column, low, high):
        ends = (predict({**table, column: np.broadcast_to(end, 3000)}) for end in (high, low))
        return np.mean(np.subtract(*(end["prediction"] for end in ends)))

    slopes = [
        change(name, table[name] - 1e-3, table[name] + 1e-3) / 2e-3 for name in ("age", "dose")
    ]
    levels = [change("sex", 1, 2), *(change("site", "north", site) for site in SITES[1:])]
    assert report["link_freedom"] > 3 and report["marginal_effect"][0] < 0 < report["direction"][0]
    assert report["marginal_effect"] == pytest.approx(slopes + levels, rel=0.01, abs=1e-4)
    assert report["linear_marginal_effect"] == pytest.approx([change("treated", 0, 1)], rel=1e-6)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_their_errors_are_their_scatter_over_new_responses(family):
    reports = [fit_named(study(seed, 1000, family), "--linear treated") for seed in range(1, 41)]
    effects, errors = (
        np.array([report[key] + report[f"linear_{key}"] for report in reports])
        for key in ("marginal_effect", "marginal_std_error")
    )
    ratios = effects.std(axis=0, ddof=1) / errors.mean(axis=0)
    assert ratios == pytest.approx(1, abs=0.33) and ratios.mean() == pytest.approx(1, abs=0.13)


def test_a_chances_interval_is_wider_where_its_level_is_rare():
    rng, (x, value, _) = np.random.default_rng(2), draw(2, 2000, 2, np.positive, 0)
    rare = 1 * (np.arange(2000) % 50 == 0)
    fit_named(named(x, 1 * (rng.random(2000) < expit(value)), rare=rare), "--link linear")
    out = predict(named(np.zeros((2, 2)), [0, 0], rare=[0, 1]))
    common, scarce = np.subtract(out["upper"], out["lower"])
    assert common == pytest.approx(0.05, rel=0.15) and scarce == pytest.approx(0.33, rel=0.15)


def test_a_column_that_splits_the_index_has_no_interval_for_its_weight():
    x, y, _ = draw(3, 800, 2, np.tanh)
    kind = np.arange(800) % 2
    table = named(x, np.where(kind, 3 * y + 10, y), kind=kind)
    report = fit_named(table)
    assert report["std_error"] is None and "'kind' splits the index" in report["std_error_withheld"]
    assert report["marginal_effect"][2] == pytest.approx(10 + 2 * y.mean(), abs=0.05)
    assert fit_named(named(x, np.tanh(x[:, 0] + kind) + y / 9, kind=kind))["std_error"] is not None


def test_a_level_without_events_has_no_interval_and_spoils_no_other():
    rng, (x, value, _) = np.random.default_rng(4), draw(4, 600, 2, np.positive, 0)
    spared, treated = 1 * (np.arange(600) < 15), np.arange(600) % 2
    y = (rng.random(600) < expit(value + treated)) * (1 - spared)
    report = fit_named(
        named(x, y, spared=spared, treated=treated), "--linear treated --link linear"
    )
    rest = fit_named(named(x[15:], y[15:], treated=treated[15:]), "--linear treated --link linear")
    assert report["marginal_lower"][2] is None and "infinite" in report["std_error_withheld"]
    assert any("no interval for 'spared'" in warning for warning in report["warnings"])
    for key in ("linear_effect", "linear_std_error"):
        assert report[key] == pytest.approx(rest[key], rel=1e-3)


def test_shrinkage_can_be_chosen():
    x, y, _ = draw(5, 120, 20, np.positive, noise=1)
    assert (
        fit(x, y)["shrinkage"] == "ridge" and "--shrinkage none" in fit(x, y)["marginal_withheld"]
    )
    plain = fit(x, y, "--shrinkage none")
    slopes = np.linalg.lstsq(np.c_[x, np.ones(120)], y, rcond=None)[0][:20]
    assert plain["marginal_effect"] == pytest.approx(slopes, abs=1e-5) and plain["marginal_lower"]
    assert np.count_nonzero(fit(x, y, "--shrinkage selection")["direction"]) < 6
