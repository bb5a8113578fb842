"""The fit, its standard errors and its verdicts, on tables with a known truth."""

import numpy as np
import pytest
from helpers import cosine, planted, refusal


def draw(seed, rows, columns, link, noise=0.1):
    rng = np.random.default_rng(seed)
    x, truth = rng.standard_normal((rows, columns)), rng.standard_normal(columns)
    truth /= np.linalg.norm(truth)
    return x, link(x @ truth) + noise * rng.standard_normal(rows), truth


def fit(x, y, *flags):
    np.save("table.npy", np.c_[x, y])
    return planted("index", "table.npy", "--target", "y", *flags)


@pytest.mark.parametrize(
    "link",
    [
        np.tanh,
        np.abs,
        np.exp,
        lambda t: t**3 - 3 * t,
        lambda t: np.sin(3 * t),
        lambda t: np.cos(4 * t),
    ],
)
def test_links_of_any_shape(link):
    x, y, truth = draw(0, 1500, 10, link)
    report = fit(x, y)
    assert cosine(report["direction"], truth) > 0.999
    assert (report["verdict"], report["warnings"]) == ("found", [])
    design = np.c_[x, np.ones(len(x))]
    assert report["r2_linear"] == pytest.approx(
        1 - np.linalg.lstsq(design, y, rcond=None)[1][0] / len(y) / y.var(), abs=1e-5
    )


def test_units_and_signs_change_nothing_but_the_raw_direction():
    x, y, _ = draw(1, 400, 4, np.square)
    units = np.array([1e-30, 1e30, 1, 7])
    plain, scaled = fit(x, y), fit(x * units + [0, 0, 1.7e9, 0], -1e-20 * y)
    assert scaled["direction_per_sd"] == pytest.approx(plain["direction_per_sd"], abs=1e-4)
    assert scaled["std_error_per_sd"] == pytest.approx(plain["std_error_per_sd"], rel=1e-2)
    assert cosine(scaled["direction"] * units, plain["direction"]) > 1 - 1e-8
    for report in (plain, fit(-x, y)):
        assert max(report["direction_per_sd"], key=abs) > 0
    assert fit(x, y, "--threads", 1) == plain


def test_a_straight_link_has_the_standard_errors_of_least_squares():
    x, y, _ = draw(2, 3000, 4, lambda t: t, noise=1)
    x = x * [1, 2, 0.5, 1] + x[:, :1]
    centered = x - x.mean(0)
    slopes, residual = np.linalg.lstsq(centered, y - y.mean(), rcond=None)[:2]
    turn = (np.eye(4) - np.outer(slopes, slopes) / (slopes @ slopes)) / np.linalg.norm(slopes)
    wanted = np.sqrt(np.diag(turn @ np.linalg.inv(centered.T @ centered) @ turn) * residual / 3000)
    report = fit(x, y, "--link", "linear")
    assert report["verdict"] == "linear_is_enough"
    assert report["std_error"] == pytest.approx(wanted, rel=0.06)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_intervals_cover(family):
    hits = []
    for seed in range(30):
        rng, (x, value, truth) = (
            np.random.default_rng(seed + 99),
            draw(seed, 600, 8, lambda t: 2 * np.sin(1.5 * t), 0),
        )
        y = {
            "gaussian": rng.normal(value),
            "binomial": rng.random(600) < 1 / (1 + np.exp(-value)),
            "poisson": rng.poisson(np.exp(value)),
        }[family]
        report = fit(x, y, *(["--family", family] if family == "poisson" else []))
        assert report["family"] == family
        truth *= np.sign(truth @ report["direction"])
        hits.append((report["lower"] <= truth) & (truth <= report["upper"]))
    assert 0.9 <= np.mean(hits) <= 0.99


def test_noise_is_called_no_signal_and_a_weak_signal_is_not():
    noise = [fit(*draw(seed, 120, 4, np.zeros_like)[:2]) for seed in range(40)]
    assert np.mean([report["verdict"] == "no_signal" for report in noise]) >= 0.88
    assert all(report["std_error"] is None for report in noise if report["verdict"] == "no_signal")
    for link in (lambda t: 0.25 * t, lambda t: 0.25 * t**2):
        verdicts = [fit(*draw(seed, 500, 6, link, noise=1)[:2])["verdict"] for seed in range(6)]
        assert verdicts.count("no_signal") <= 1


def test_a_second_index():
    x, noise, _ = draw(3, 600, 6, np.zeros_like, noise=0.2)
    for signal in (x[:, 0] * x[:, 1], np.tanh(2 * x[:, 0]) + x[:, 1] ** 2 / 2):
        assert fit(x, signal + noise)["verdict"] == "needs_more_indices"


def test_more_columns_than_rows():
    x, noise, _ = draw(4, 70, 200, np.zeros_like)
    report = fit(x, np.tanh(x[:, 3] - x[:, 50] + x[:, 199] / 2) + noise)
    assert np.flatnonzero(report["direction"]).tolist() == [3, 50, 199]
    assert report["std_error"] is None and "chosen" in report["std_error_withheld"]


def test_collinear_spectra_are_shrunk():
    rng = np.random.default_rng(5)
    x = rng.standard_normal((90, 120)).cumsum(1).cumsum(1)
    index = x @ np.sin(np.arange(120) / 9)
    report = fit(x, np.tanh(index / index.std()) + 0.05 * rng.standard_normal(90))
    assert report["r2_held_out"] > 0.97 and report["std_error"] is None


@pytest.mark.parametrize(
    ("column", "value", "name"), [(1, -9999, "x2"), (1, 25, "x2"), (5, 999, "y"), (5, 4, "y")]
)
def test_a_stray_cell_is_named_and_does_no_harm(column, value, name):
    x, y, _ = draw(6, 300, 5, np.tanh)
    table = np.c_[x, y]
    table[7, column] = value
    report, without = fit(table[:, :5], table[:, 5]), fit(np.delete(x, 7, 0), np.delete(y, 7))
    assert report["stray_cells"] == [f"row 8 of column '{name}' holds {value}"]
    assert report["direction"] == without["direction"] and report["rows"] == 299
    assert fit(table[:, :5], table[:, 5], "--no-screen")["rows"] == 300


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("tanh", lambda t: 5 - 3 * np.tanh(2.5 * t + 1)),
        ("square", lambda t: (t + 1) ** 2),
        ("log", lambda t: 4 * np.log(t + 4.5)),
    ],
)
def test_a_known_link_gets_a_free_scale_and_shift(name, link):
    x, y, truth = draw(7, 400, 5, link)
    report = fit(x, y, "--link", name)
    assert cosine(report["direction"], truth) > 0.9995 and report["warnings"] == []
    assert report["residual_sd"] == pytest.approx(0.1, rel=0.1)
    assert "free curve" in fit(x, y, "--link", "linear")["warnings"][0]


def test_classical_methods_see_what_theory_says():
    for link, seers in [(np.tanh, {"sir", "save"}), (np.square, {"save", "phd"})]:
        x, y, truth = draw(8, 3000, 8, link)
        assert {
            method
            for method in ("sir", "save", "phd")
            if cosine(fit(x, y, "--method", method)["direction"], truth) > 0.98
        } == seers


def test_a_family_checks_its_response():
    fit(*draw(9, 50, 2, np.tanh)[:2])
    assert "needs counts, but row 1" in refusal(
        1, "index", "table.npy", "--target", "y", "--family", "poisson"
    )
