"""Real tables, saved models and predictions."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, ROOT, execute, planted, refusal, write_table
from known_tables import draw, fit_named, named, predict, save, survey

AIR = ROOT / "examples/data/airquality_raw.csv"


def test_predictions_line_up_with_their_rows():
    planted(
        "index",
        save("t.csv", survey()),
        "--target",
        "y",
        "--out",
        "model.json",
        "--plot",
        "fit.svg",
    )
    new = {
        "site": ["=süd", "north", "", "west", "north"],
        "extra": ["a", 1, "", 2, 3],
        "AGE": [40, 40, "", 40, 400],
        "dose mg": [0, 1, "", 0, 0],
    }
    report = planted("predict", "model.json", save("new.csv", new), "--out", "out.csv")
    out = np.genfromtxt("out.csv", delimiter=",", names=True)
    assert out["prediction"][:2] == pytest.approx(np.sin([-1, 1]), abs=0.03)
    assert np.isnan(out["prediction"]).tolist() == [False, False, True, True, False]
    assert out["extrapolated"].tolist() == [0, 0, 0, 0, 1]
    assert "'age' lies outside" in report["warnings"][0] and "'west'" in report["warnings"][1]
    del new["AGE"]
    assert "no column 'age'" in refusal(1, "predict", "model.json", save("new.csv", new))


@pytest.mark.parametrize(
    "flags", [(), ("--link", "tanh"), ("--link", "tanh", "--method", "sgd"), ("--method", "sir")]
)
def test_intervals_follow_uneven_noise(flags):
    rng = np.random.default_rng(1)
    x = rng.standard_normal((6000, 3))
    index = x @ [0.6, 0, -0.8]
    y = np.tanh(index) + np.where(index > 0, 0.3, 0.05) * rng.standard_normal(6000)
    fit = planted(
        "index", write_table(x[:2000], y[:2000]), "--target", "y", "--out", "model.json", *flags
    )
    out = planted("predict", "model.json", write_table(x, y), "--level", 0.9)
    assert 1 - np.mean((y - out["prediction"])[:2000] ** 2) / y[:2000].var() == pytest.approx(
        fit["r2"], abs=1e-9
    )
    for side in (index > 0.3, index < -0.3):
        assert np.mean(((out["lower"] <= y) & (y <= out["upper"]))[side]) == pytest.approx(
            0.9, abs=0.04
        )


def test_a_yes_or_no_target_gives_chances():
    rng = np.random.default_rng(2)
    x = rng.standard_normal(3000)
    chance = 1 / (1 + np.exp(1 - x**2))
    save("t.csv", {"x": x, "sick": np.where(rng.random(3000) < chance, "yes", "no")})
    assert planted("index", "t.csv", "--target", "sick", "--out", "model.json")["success"] == "yes"
    assert np.mean(np.abs(planted("predict", "model.json", "t.csv")["prediction"] - chance)) < 0.025


def test_inputs_and_response_from_separate_arrays():
    x = np.random.default_rng(3).standard_normal((100, 3))
    np.save("x.npy", x.astype("f4"))
    np.save("y.npy", np.exp(x[:, 1]))
    assert planted("index", "x.npy", "--response", "y.npy")["direction"] == pytest.approx(
        [0, 1, 0], abs=1e-3
    )


def test_the_air_quality_report():
    shown = execute("index", AIR, "--target", "Ozone")
    assert "Ozone 37, Solar.R 7" in shown.stderr
    assert shown.stdout.startswith("Found") and "std. error" in shown.stdout
    assert "linear model 0.606" in shown.stdout  # as R's lm gives


def test_a_model_survives_an_editor_that_adds_a_byte_order_mark_and_decimal_points():
    model = json.loads((DATA / "model_v1.json").read_text(), parse_int=float)
    Path("edited.json").write_text(json.dumps(model), encoding="utf-8-sig")
    table = DATA / "model_v1_table.csv"
    assert planted("predict edited.json", table) == planted(
        "predict", DATA / "model_v1.json", table
    )


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("model_v1", "model_v1_table"),
        *((f"model_v2{kind}", "glm_table") for kind in ("", "_gamma", "_sum")),
    ],
)
def test_a_stored_model_predicts_as_it_did(name, table):
    stored = np.genfromtxt(DATA / f"{name}_predictions.csv", delimiter=",", names=True)
    out = planted("predict", DATA / f"{name}.json", DATA / f"{table}.csv")
    for key in stored.dtype.names:
        assert out[key][: len(stored)] == pytest.approx(stored[key], abs=1e-9)


@pytest.mark.parametrize(
    ("flags", "version"),
    [
        ("", 1),
        ("--weights w --groups clinic --factors stage --monotone", 1),
        ("--linear treated", 2),
        ("--offset log_years", 2),
        ("--family gamma", 2),
    ],
)
def test_only_what_is_new_takes_the_second_version(flags, version):
    columns = "--target cost --columns age,dose,stage --out model.json"
    planted("index", DATA / "glm_table.csv", columns, flags)
    assert json.loads(Path("model.json").read_text())["version"] == version


def test_rows_far_out_along_the_index_are_fitted_and_predicted_alike():
    x, noise, _ = draw(4, 3000, 2, np.zeros_like)
    x = np.exp(1.3 * x)
    y = np.sqrt(x @ [1, 2]) + noise
    report, out = fit_named(named(x, y)), predict(named(x, y))
    far = np.array(out["index"]) > 6.5
    assert far.sum() > 5 and not any(out["extrapolated"])
    assert 1 - np.var(y - out["prediction"]) / y.var() == pytest.approx(report["r2"], abs=1e-9)
    assert np.array(out["prediction"])[far] == pytest.approx(y[far], rel=0.15)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "version 3"),
        ({"version": 2}, "damaged"),
        ({"inputs": []}, "damaged"),
        ({"link": {}}, "damaged"),
        ({"format": "x"}, "not a model"),
    ],
)
def test_damaged_models(change, cause):
    Path("model.json").write_text(
        json.dumps({**json.loads((DATA / "model_v1.json").read_text()), **change})
    )
    assert cause in refusal(1, "predict", "model.json", DATA / "model_v1_table.csv")
