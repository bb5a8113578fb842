"""Linear terms, weights, offsets, groups, coded factors and monotone links."""

import numpy as np
import pytest
from helpers import cosine, refusal
from known_tables import draw, fit, fit_named, named, predict, save
from scipy.special import expit


def test_a_treatment_that_the_index_confounds_gets_its_own_effect():
    x, y, truth = draw(0, 1500, 4, np.cos, noise=0.3)
    treated = 1.0 * (np.random.default_rng(1).random(1500) < expit((x @ truth) ** 2 - 1))
    table = named(x, y + 0.5 * treated, treated=treated)
    report = fit_named(table, "--linear treated")
    assert (report["linear_columns"], report["linear_measure"]) == (["treated"], "difference")
    assert report["linear_lower"][0] < 0.5 < report["linear_upper"][0] < 0.56
    assert cosine(report["direction"], truth) > 0.998 and "treated" not in report["columns"]
    assert fit_named(table, "--linear treated --link linear")["linear_effect"][0] < 0.3


@pytest.mark.parametrize(
    ("family", "measure"),
    [("binomial", "odds ratio"), ("poisson", "rate ratio"), ("gamma", "mean ratio")],
)
def test_other_families_give_ratios(family, measure):
    rng, (x, value, _) = np.random.default_rng(2), draw(2, 4000, 3, lambda t: np.sin(2 * t), 0)
    treated = 1.0 * (rng.random(4000) < 0.5)
    value += np.log(2) * treated
    y = {
        "binomial": 1.0 * (rng.random(4000) < expit(value)),
        "poisson": rng.poisson(np.exp(value)),
        "gamma": 1e-20 * np.exp(value) * rng.gamma(2, 0.5, 4000),
    }[family]
    report = fit_named(named(x, y, treated=treated), "--linear treated --family", family)
    assert (report["verdict"], report["linear_measure"]) == ("found", measure)
    assert report["linear_ratio"] == pytest.approx([2], rel=0.15)
    assert report["linear_ratio_lower"] == pytest.approx(np.exp(report["linear_lower"]))


def test_linear_terms_keep_their_errors_when_the_index_says_nothing():
    x, noise, _ = draw(3, 300, 4, np.zeros_like, noise=1)
    treated = np.arange(300) % 2
    report = fit_named(named(x, noise + treated, treated=treated), "--linear treated")
    assert report["verdict"] == "no_signal" and report["std_error"] is None
    assert report["linear_std_error"] == pytest.approx([2 / 300**0.5], rel=0.1)


def test_whole_weights_fit_as_repeated_rows_do_and_their_unit_does_not_matter():
    x, y, _ = draw(4, 200, 3, np.positive, noise=1)
    counts = np.arange(200) % 4
    weighted = fit_named(named(x, y, w=counts), "--weights w --link linear")
    repeated = fit(np.repeat(x, counts, 0), np.repeat(y, counts), "--link linear")
    assert weighted["rows"] == 150 and "weight of 0" in weighted["warnings"][0]
    for key in ("coefficient", "marginal_effect", "r2"):
        assert weighted[key] == pytest.approx(repeated[key], abs=1e-5)
    scaled = fit_named(named(x, y, w=1e9 * counts), "--weights w --link linear")
    assert scaled["marginal_std_error"] == pytest.approx(weighted["marginal_std_error"], rel=1e-5)


def test_shares_weighted_by_their_trials_fit_as_the_trials_do():
    rng, (x, value, _) = np.random.default_rng(5), draw(5, 60, 2, np.positive, 0)
    trials = rng.integers(1, 30, 60)
    events = rng.binomial(trials, expit(value))
    shares = fit_named(
        named(x, events / trials, n=trials), "--weights n --family binomial --link linear"
    )
    each = np.concatenate([np.arange(n) < k for n, k in zip(trials, events, strict=True)])
    singly = fit(np.repeat(x, trials, 0), each, "--link linear")
    assert shares["coefficient"] == pytest.approx(singly["coefficient"], abs=1e-4)


def test_an_offset_scales_the_predictions_and_their_intervals():
    rng, (x, value, truth) = np.random.default_rng(6), draw(6, 3000, 3, np.tanh, 0)
    log_years = 10 + x[:, 0] + rng.uniform(-1, 1, 3000)
    table = named(x, rng.poisson(np.exp(value + log_years - 8)), log_years=log_years)
    report = fit_named(table, "--family poisson --offset log_years")
    assert cosine(report["direction"], truth) > 0.999 and report["dispersion"] == pytest.approx(
        1, abs=0.1
    )
    out, doubled = predict(table), predict({**table, "log_years": log_years + np.log(2)})
    assert doubled["prediction"] == pytest.approx(2 * np.array(out["prediction"]))
    covered = (out["lower"] <= table["y"]) & (table["y"] <= out["upper"])
    for half in (log_years < 10, log_years > 10):
        assert covered[half].mean() == pytest.approx(0.95, abs=0.025)


def test_an_offset_that_the_columns_predict_is_no_signal():
    verdicts = []
    for seed in range(10):
        rng, (x, _, _) = np.random.default_rng(seed), draw(seed + 500, 400, 3, np.zeros_like)
        table = named(x, rng.poisson(np.exp(x[:, 0] - 1)), log_years=x[:, 0] + 1e-3)
        verdicts.append(fit_named(table, "--family poisson --offset log_years")["verdict"])
    assert verdicts.count("no_signal") >= 9


def test_groups_are_held_out_whole_and_widen_the_errors():
    x, y, _ = draw(7, 60, 3, np.tanh, noise=0.5)
    person = np.random.default_rng(7).permutation(600) % 60
    jitter, noise, _ = draw(8, 600, 3, np.zeros_like, noise=0.05)
    table = named(x[person] + 0.01 * jitter, y[person] + noise, person=[f"P{p}" for p in person])
    grouped, alone = fit_named(table, "--groups person"), fit(x, y)
    assert grouped["groups"] == 60 and "person" not in grouped["set_aside"]
    assert grouped["marginal_std_error"] == pytest.approx(alone["marginal_std_error"], rel=0.3)
    assert grouped["r2_held_out"] == pytest.approx(alone["r2_held_out"], abs=0.1)


def test_codes_fit_and_predict_as_words_do():
    x, y, _ = draw(9, 300, 2, np.tanh)
    codes = np.array([10, 2, 3.5])[np.arange(300) % 3]
    y += codes == 3.5
    words = [{2: "a", 3.5: "b", 10: "c"}[code] for code in codes]
    by_words = fit_named(named(x, y, site=words), "--linear site")
    expected = predict(named(x, y, site=words))["prediction"]
    by_codes = fit_named(named(x, y, site=codes), "--linear site --factors site")
    assert by_codes["linear_columns"] == ["site=3.5", "site=10"]
    assert by_codes["linear_effect"] == pytest.approx(by_words["linear_effect"], abs=1e-6)
    assert predict(named(x, y, site=codes))["prediction"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_monotone_link_never_turns(sign):
    x, y, truth = draw(10, 800, 3, lambda t: sign * (t + 0.7 * np.sin(3 * t)))
    along = named(np.outer(np.linspace(-5, 5, 300), truth), np.zeros(300))
    for flags, turns in (("", True), ("--monotone", False)):
        report = fit_named(named(x, y), flags)
        assert report["verdict"] == "found" and cosine(report["direction"], truth) > 0.999
        assert (sign * np.diff(predict(along)["prediction"]) < -1e-9).any() == turns


@pytest.mark.parametrize(
    ("status", "flags", "cause"),
    [
        (1, "--weights x1", "cannot be negative, but row"),
        (1, "--weights word", "should hold numbers"),
        (1, "--groups word", "has 2 groups"),
        (1, "--family poisson --offset days", "give the logarithm"),
        (1, "--family gamma", "needs positive numbers"),
        (1, "--linear x1,x2,days,word", "no usable column"),
        (1, "--linear none", "no column 'none'"),
        (2, "--linear y", "is the target"),
        (2, "--offset y", "is the target"),
        (2, "--monotone --link tanh", "excludes --link"),
        (2, "--weights days --method sir", "applies only with --method auto"),
    ],
)
def test_a_design_that_cannot_work_is_refused(status, flags, cause):
    x, y, _ = draw(11, 60, 2, np.abs)
    table = named(x, np.floor(np.abs(y)), days=np.arange(60) % 7 * 50 + 1, word=["a", "b"] * 30)
    assert cause in refusal(status, "index", save("t.csv", table), "--target y", flags)
