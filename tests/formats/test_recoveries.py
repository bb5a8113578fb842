"""Saved recoveries: old files, damaged ones, and the columns of new samples."""

import csv
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, execute, planted, refusal
from recoveries import SAVED, apply, read_saved, write_saved

STORED = ["recovery_v1", "recovery_v1_whitened"]
NAMES = ["=1+1", 'say "x"', "a,b", "\u00e2ge", "-5"]


@pytest.mark.parametrize("name", STORED)
def test_version_1_gives_what_it_gave(name):
    expected = np.load(DATA / "recovery_v1_expected.npz")
    scores, denoised = apply(expected["rows"], DATA / f"{name}.safetensors")
    assert scores == pytest.approx(expected[f"{name}_scores"], abs=2e-3)
    assert denoised == pytest.approx(expected[f"{name}_denoised"], abs=2e-3)


def refused():
    np.save("new.npy", np.load(DATA / "recovery_v1_expected.npz")["rows"])
    return refusal(1, "apply", SAVED, "new.npy --denoised denoised.npy")


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("planted_recovery", "2", "upgrade planted"),
        ("shape", "2000000000", "'mean' is missing"),
        ("shape", "2x16", "'patch_gains' is missing"),
        ("shape", "-1", "shape is missing or damaged"),
        ("noise", "0", "noise level"),
        ("noise", "nan", "noise level"),
        ("rows", "odd", "metadata"),
    ],
)
def test_damaged_metadata_are_refused(key, value, words):
    metadata, arrays = read_saved(DATA / "recovery_v1.safetensors")
    write_saved({**metadata, key: value}, arrays)
    assert words in refused()


@pytest.mark.parametrize("name", STORED)
def test_each_array_is_checked(name):
    metadata, arrays = read_saved(DATA / f"{name}.safetensors")
    for key, array in arrays.items():
        if array.size == 0:
            continue
        impossible = np.full_like(array, np.nan if array.dtype.kind == "f" else 1)
        for damaged in (impossible, array[..., :-1], array.astype("f8" if key == "lags" else "i8")):
            write_saved(metadata, {**arrays, key: damaged})
            assert "its array" in refused()


def test_priors_and_recoveries_are_not_taken_for_each_other():
    assert "not a prior" in refusal(1, "prior info", DATA / "recovery_v1.safetensors")
    Path(SAVED).write_bytes((DATA / "mixture_v1.safetensors").read_bytes())
    assert "not a saved recovery" in refused()


def write_csv(path, names, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([names, *rows.tolist()])


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    rows = np.outer(rng.standard_normal(60), [5, 4, 3, 2, 1]) + rng.standard_normal((60, 5))
    write_csv("data.csv", NAMES, rows)
    planted("spike data.csv --scores scores.csv --denoised denoised.csv --save", SAVED)
    return rows


def test_names_stay_text(table):
    with open("denoised.csv", encoding="utf-8", newline="") as file:
        assert next(csv.reader(file)) == ["'=1+1", *NAMES[1:]]
    assert Path("scores.csv").read_text().startswith("score1\n")


@pytest.mark.parametrize("order", [[4, 2, 0, 1, 3], [0, 1, 2, 3, 4, 5], [5, 0, 1, 2, 3, 4]])
def test_columns_are_found_by_name(table, order):
    write_csv("new.csv", np.array([*NAMES, "extra"])[order], np.c_[table, table[:, 0]][:, order])
    planted("apply", SAVED, "new.csv --scores new.npy --denoised clean.npy")
    assert np.load("new.npy")[:, 0] == pytest.approx(np.loadtxt("scores.csv", skiprows=1), abs=1e-5)
    assert np.load("clean.npy").shape == table.shape


def test_other_names_go_by_position_and_empty_rows_keep_their_place(table):
    rows = table[:3].astype(str)
    rows[1] = ""
    write_csv("new.csv", list("vwxyz"), rows)
    assert "in their order" in execute("apply", SAVED, "new.csv --scores new.npy").stderr
    wanted = np.loadtxt("scores.csv", skiprows=1)[:3] * [1, np.nan, 1]
    assert np.load("new.npy")[:, 0] == pytest.approx(wanted, abs=1e-5, nan_ok=True)


def test_samples_that_do_not_fit_are_refused(table):
    write_csv("new.csv", [*NAMES[:2], "other", *NAMES[3:]], table)
    assert "lacks the column 'a,b'" in refusal(1, "apply", SAVED, "new.csv --scores new.npy")
    assert "give --scores" in refusal(2, "apply", SAVED, "data.csv")
    for rows, words in (
        (table[:, :4], "have 4 columns, but the recovery was fitted to 5"),
        (np.where(table == table[2, 1], np.inf, table), "row 3, column 2 holds infinity"),
        (1e60 * table, "check its units"),
    ):
        np.save("rows.npy", rows)
        assert words in refusal(1, "apply", SAVED, "rows.npy --scores new.npy")
    assert not Path("new.npy").exists()


def test_a_recovery_of_noise_says_so_when_it_is_applied():
    np.save("data.npy", np.random.default_rng(1).standard_normal((50, 20)))
    assert planted("spike data.npy --save", SAVED)["verdict"] == "no_signal"
    assert "not a finding" in execute("apply", SAVED, "data.npy --scores scores.npy").stdout
