"""Which columns of a real table are used."""

import numpy as np
import pytest
from helpers import planted, refusal
from known_tables import save, survey


def test_useless_columns_are_set_aside_by_name():
    clean = survey()
    extras = {
        "id": np.arange(300)[::-1] * 7,
        "name": [f"p{i}" for i in range(300)],
        "batch": ["A"] * 300,
        "notes": [""] * 300,
        "months": 12 * np.array(clean["age"]),
    }
    report = planted("index", save("t.csv", {**clean, **extras}), "--target", " Y")
    assert report["set_aside"] == list(extras)
    assert report["columns"] == ["Dose mg", "age", "site=north", 'site=the "east", <b>']
    assert np.divide(report["direction"], report["direction"][0]) == pytest.approx(
        [1, 0.05, 1, 2], rel=0.03
    )


def test_a_reason_names_the_flag_that_overrules_it():
    towns = [f"town {i % 100}" for i in range(300)]
    report = planted("index", save("t.csv", {**survey(), "town": towns}), "--target", "y")
    assert report["set_aside_reasons"][0].endswith("name it in --columns to use it")


def test_selection_and_a_leaked_target():
    columns = survey()
    save("t.csv", {**columns, "y percent": 100 * np.array(columns["y"])})
    assert "'y percent' merely repeats" in planted("index", "t.csv", "--target", "y")["warnings"][0]
    assert planted("index", "t.csv", "--target", "y", "--columns 'AGE, dose_mg'")["columns"] == [
        "Dose mg",
        "age",
    ]
    assert len(planted("index", "t.csv", "--target", "y", "--ignore 'y percent'")["columns"]) == 4
    assert "the table has Dose mg, age" in refusal(1, "index", "t.csv", "--target", "z")


def test_a_word_among_numbers_is_an_error_unless_its_column_is_unused():
    columns = survey()
    columns["age"][16] = "forty"
    message = refusal(1, "index", save("t.csv", columns), "--target", "y")
    assert "'age'" in message and "line 18" in message and "forty" in message
    assert planted("index", "t.csv", "--target", "y", "--ignore", "age")["rows"] == 300
