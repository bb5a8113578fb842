"""Codes, limits, spellings and gaps in a table's cells."""

import unicodedata

import numpy as np
import pytest
from helpers import planted, refusal
from known_tables import save

RNG = np.random.default_rng(0)
A, B = np.round(RNG.lognormal(size=200), 2), np.round(RNG.standard_normal(200), 2)
KIND = RNG.choice(["\u00e9t\u00e9", "hiver"], 200)
CLEAN = {
    "a": A,
    "b": B,
    "kind": KIND,
    "y": np.round(A + B + (KIND == "hiver") + RNG.standard_normal(200), 2),
}
TENTH = np.arange(200) % 10 == 0


def fit(*flags, **changes):
    return planted("index", save("t.csv", {**CLEAN, **changes}), "--target y", *flags)


def marked(name, mark, rows=TENTH):
    return {name: np.where(rows, str(mark), CLEAN[name].astype(str))}


@pytest.mark.parametrize(
    ("name", "code"), [("a", -999), ("a", -9), ("b", -99.9), ("b", 9999), ("y", -999), ("b", 1e30)]
)
def test_a_usual_code_is_missing(name, code):
    report = fit(**marked(name, code))
    assert report["direction"] == fit(**marked(name, "NA"))["direction"]
    assert "--no-screen" in report["warnings"][0] and report["rows"] == 180


def test_codes_can_be_named_or_kept():
    assert "--missing -200" in fit(**marked("a", -200))["warnings"][0]
    assert fit("--missing -200,***", **marked("a", -200), **marked("kind", "***"))["rows"] == 180
    assert fit("--no-screen", **marked("a", -999))["rows"] == 200
    assert fit(a=np.minimum(np.round(60 + 30 * B), 99))["rows"] == 200


def test_a_code_gets_no_prediction():
    fit("--out model.json")
    save("new.csv", {**CLEAN, **marked("a", -999)})
    assert [value is None for value in planted("predict model.json new.csv")["prediction"]] == list(
        TENTH
    )


@pytest.mark.parametrize("limit", [0.4, 2])
def test_a_value_below_a_limit_is_half_of_it(limit):
    wanted = fit("--out model.json", a=np.where(limit > A, limit / 2, A))["direction"]
    predictions = planted("predict model.json t.csv")["prediction"]
    report = fit(**marked("a", f"<{limit}", limit > A))
    assert report["direction"] == wanted and "detection limit" in report["warnings"][0]
    assert planted("predict model.json t.csv")["prediction"] == predictions


def test_classes_that_look_like_limits_stay_levels():
    assert fit(kind=np.where(KIND == "hiver", "<50", ">=50"))["columns"][-1] == "kind=>=50"


def test_spellings_of_a_level_are_one():
    forms = [str.upper, str.title, lambda text: unicodedata.normalize("NFD", text), str, str]
    spelt = [forms[i % 5](level) for i, level in enumerate(KIND)]
    clean, report = fit("--out model.json"), fit(kind=spelt)
    assert (report["columns"], report["direction"]) == (clean["columns"], clean["direction"])
    assert None not in planted("predict model.json t.csv")["prediction"]
    assert len(fit("--factors kind", kind=spelt)["columns"]) == 8
    assert len(fit(kind=RNG.choice(["AA", "Aa", "aa"], 200))["columns"]) == 4


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        (["", *RNG.permutation(199) * 31], "identifier"),
        ([f"2020-{1 + i // 28:02}-{1 + i % 28:02}" for i in range(200)], "dates"),
        ([f"{1 + i % 25}/{1 + i % 4}/2020 10:00" for i in range(200)], "dates"),
        (np.where(TENTH, B.astype(str), ""), "most rows would be lost"),
    ],
)
def test_a_useless_column_costs_no_rows(column, reason):
    report = fit(**{"RespondentID" if reason == "identifier" else "extra": column})
    assert report["rows"] == 200 and reason in report["set_aside_reasons"][0]


def test_a_column_that_is_filled_for_one_class_only():
    bought = CLEAN["y"] > np.quantile(CLEAN["y"], 0.3)
    report = fit(y=np.where(bought, "yes", "no"), portions=np.where(bought, A.astype(str), ""))
    assert report["set_aside"] == ["portions"] and report["rows"] == 200


def test_a_sparse_column_can_be_asked_for():
    assert fit("--columns a,b", **marked("b", "", ~TENTH))["rows"] == 20


@pytest.mark.parametrize("target", ["y", "T"])
def test_two_names_of_a_model_never_share_a_column(target):
    columns = {"t": A, "T": B, "y": CLEAN["y"]}
    planted("index", save("t.csv", columns), "--target", target, "--out model.json")
    del columns["t"]
    assert "the table has only 'T'" in refusal(1, "predict model.json", save("new.csv", columns))
