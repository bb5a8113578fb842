"""Several indices, additive terms and logarithms, against known truths."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import cosine, planted, refusal
from known_tables import draw, fit, fit_named, named, predict
from scipy.linalg import subspace_angles
from scipy.special import expit


def draw_indices(seed, rows=700, columns=6, count=2):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, columns))
    truth = np.linalg.qr(rng.standard_normal((columns, count)))[0]
    return rng, x, truth, (x @ truth).T


def span_cosine(report, truth):
    return np.cos(subspace_angles(np.transpose(report["directions"]), truth).max())


def test_two_ridges_come_back_each_with_its_share_curve_and_gain():
    rng, x, truth, (a, b) = draw_indices(0)
    parts = [2 * np.sin(2 * a), np.abs(b)]
    report = fit(x, sum(parts) + 0.1 * rng.standard_normal(700), "--indices auto --plot fit.png")
    assert (report["indices"], report["identified"]) == (2, "directions")
    assert min(map(cosine, report["directions"], truth.T)) > 0.998
    variances = np.var(parts, axis=1)
    assert report["term_share"] == pytest.approx(variances / variances.sum(), abs=0.02)
    assert report["term_gain"] == pytest.approx(report["term_share"], abs=0.05)
    assert sum(report["term_gain"]) == pytest.approx(report["r2_held_out"])
    assert report["std_error"] is None and Path("fit.png").stat().st_size > 10_000


@pytest.mark.parametrize("link", [np.multiply, np.hypot, lambda a, b: a / (1 + (b + 1) ** 2)])
def test_an_interaction_gives_a_span_and_says_so(link):
    rng, x, truth, indices = draw_indices(1)
    y = link(*indices)
    report = fit(x, y + 0.2 * y.std() * rng.standard_normal(700), "--indices auto")
    assert (report["indices"], report["identified"]) == (2, "span")
    assert span_cosine(report, truth) > 0.99 and "only the span" in str(report["warnings"])
    assert abs(np.corrcoef(report["directions"] @ x.T)[0, 1]) < 1e-4


def test_one_index_stays_the_same_fit_and_noise_stays_noise():
    x, y, _ = draw(2, 400, 5, np.cos)
    flags = "--indices auto --input-transform auto"
    plain, free = fit(x, y), fit(x, y, flags)
    assert (free["direction"], free["std_error"]) == (plain["direction"], plain["std_error"])
    assert free["chosen_trial"] == 0 and len(free["trials"]) > 2
    nothing = fit(x, np.random.default_rng(3).standard_normal(400), flags)
    assert (nothing["verdict"], nothing["indices"]) == ("no_signal", 1)


def test_a_given_number_of_indices_is_fitted_even_if_one_would_do():
    x, y, truth = draw(4, 300, 5, np.cos)
    report = fit(x, y, "--indices 3")
    assert np.linalg.matrix_rank(report["directions"]) == 3 == report["indices"]
    assert cosine(report["direction"], truth) > 0.99 and report["identified"] == "predictions"
    assert any("gain nothing by the last term" in warning for warning in report["warnings"])


@pytest.mark.parametrize("rows", [700, 14_000])
def test_given_indices_take_further_terms_only_for_an_interaction(rows):
    rng, x, truth, (a, b) = draw_indices(7, rows)
    for y, identified in [(np.sin(2 * a) + np.abs(b), "directions"), (np.hypot(a, b), "span")]:
        report = fit(x, y + 0.2 * y.std() * rng.standard_normal(rows), "--indices 2")
        assert report["identified"] == identified and span_cosine(report, truth) > 0.998
        assert (len(report["term_share"]) == 2) == (identified == "directions")
        assert report["r2_held_out"] == pytest.approx(1 / 1.04, abs=0.02)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "gamma"])
def test_a_sum_takes_every_family_and_the_whole_design(family):
    rng, x, truth, (a, b) = draw_indices(5, 2000, 4)
    treated, offset = 1.0 * (rng.random(2000) < 0.5), rng.uniform(-0.5, 0.5, 2000)
    value = 1.5 * np.sin(1.5 * a) + 1.5 * np.cos(1.5 * b) + 0.5 * treated + offset
    y = {
        "gaussian": rng.normal(value, 0.5),
        "binomial": 1.0 * (rng.random(2000) < expit(value)),
        "poisson": rng.poisson(np.exp(value)),
        "gamma": np.exp(value) * rng.gamma(4, 0.25, 2000),
    }[family]
    design = {"w": rng.uniform(1, 2, 2000), "site": np.arange(2000) // 20}
    table = named(x, y, treated=treated, offset=offset, **design)
    flags = "--indices 2 --linear treated --offset offset --weights w --groups site --family"
    report = fit_named(table, flags, family)
    assert span_cosine(report, truth) > 0.98 and report["groups"] == 100
    assert abs(report["linear_effect"][0] - 0.5) < 3 * report["linear_std_error"][0] < 0.45
    misses = y - np.array(predict(table)["prediction"])
    explained = 1 - np.average(misses**2, weights=design["w"]) / np.cov(
        y, aweights=design["w"], ddof=0
    )
    assert explained == pytest.approx(report["r2"], abs=1e-4)


def test_monotone_terms_never_turn():
    rng, x, _, (a, b) = draw_indices(6)
    y = np.tanh(3 * a) + np.maximum(b, 0) ** 2 + 0.3 * rng.standard_normal(700)
    fit_named(named(x, y), "--indices 2 --monotone")
    for term in json.loads(Path("model.json").read_text())["terms"]:
        steps = np.diff(term["link"]["coefficients"])
        assert steps.min() > -1e-9 or steps.max() < 1e-9


def skewed_table():
    rng = np.random.default_rng(7)
    dose, age, other = rng.lognormal(size=600), rng.uniform(20, 80, 600), rng.standard_normal(600)
    mean = 2 * np.tanh(np.log(dose + 0.2) + other) + np.sin(age / 8)
    return {"dose": dose, "age": age, "other": other, "y": rng.normal(mean, 0.2)}, mean


def test_transforms_are_kept_in_the_model_and_effects_are_its_slopes():
    table, mean = skewed_table()
    report = fit_named(table, "--input-transform auto --plot fit.svg")
    assert report["logarithm_columns"] == ["dose"] and "age" in report["terms"]
    assert np.std(predict(table)["prediction"] - mean) < 0.06
    for name, effect in zip(report["columns"], report["marginal_effect"], strict=True):
        up, down = (predict({**table, name: table[name] + h})["prediction"] for h in (1e-4, -1e-4))
        assert np.mean(np.subtract(up, down)) / 2e-4 == pytest.approx(effect, rel=0.02)
    beyond = predict({"dose": [-50, 1e9], "age": [50, 50], "other": [0, 0]})
    assert np.isfinite(beyond["prediction"]).all() and beyond["extrapolated"] == [1, 1]


def test_effects_through_the_span_are_the_models_slopes():
    rng = np.random.default_rng(4)
    x = rng.standard_normal((500, 4)) @ (np.eye(4) + 0.3) * [1, 10, 0.1, 1]
    y = np.sin(x[:, 0] + x[:, 1] / 10) + np.exp(3 * x[:, 2]) + 0.1 * rng.standard_normal(500)
    table = {**dict(zip("abcd", x.T, strict=True)), "y": y}
    report = fit_named(table, "--indices 2")
    for name, effect in zip(report["columns"], report["marginal_effect"], strict=True):
        up, down = (predict({**table, name: table[name] + h})["prediction"] for h in (1e-4, -1e-4))
        assert np.mean(np.subtract(up, down)) / 2e-4 == pytest.approx(effect, rel=0.02, abs=1e-3)


def test_the_errors_of_an_effect_match_its_scatter_over_draws():
    effects, errors = [], []
    for seed in range(20):
        rng, x = np.random.default_rng(seed), draw_indices(80, 300, 3)[1]
        y = np.sin(2 * x[:, 0]) + np.abs(x[:, 1]) + 0.2 * rng.standard_normal(300)
        report = fit(x, y, "--indices 2")
        effects.append(report["marginal_effect"])
        errors.append(report["marginal_std_error"])
    assert np.sqrt(np.var(effects, axis=0).mean() / np.mean(np.square(errors))) == pytest.approx(
        1, abs=0.3
    )


def test_a_curved_column_that_is_often_zero_gets_no_interval():
    rng = np.random.default_rng(9)
    x = np.c_[rng.uniform(1, 3, 500) * (rng.random(500) < 0.6), rng.standard_normal((500, 2))]
    y = np.sin(3 * x[:, 0]) + 2 * np.abs(x[:, 1] + x[:, 2]) + 0.1 * rng.standard_normal(500)
    report = fit(x, y, "--input-transform auto")
    assert [end is None for end in report["marginal_lower"]] == [True, False, False]
    assert "no interval for 'x1'" in str(report["warnings"])


@pytest.mark.parametrize(
    ("status", "flags", "reason"),
    [
        (2, "--indices 9", "from 1 to 8"),
        (2, "--indices 2 --link tanh", "excludes this --link"),
        (2, "--input-transform auto --shrinkage selection", "uses all the columns"),
        (1, "--indices 4", "room for only 3"),
    ],
)
def test_what_cannot_be_fitted_is_refused(status, flags, reason):
    x, y, _ = draw(0, 60, 3, np.tanh)
    np.save("table.npy", np.c_[x, y])
    assert reason in refusal(status, "index table.npy --target y", flags)


def test_a_sum_past_the_limit_is_refused():
    np.save("wide.npy", np.random.default_rng(0).standard_normal((270, 261)))
    assert "limit of 2048" in refusal(1, "index wide.npy --target y --indices 8")
    assert planted("index wide.npy --target y --columns x1,x2 --indices 2")["indices"] == 2
