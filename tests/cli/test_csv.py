"""Tables as people save them give the clean file's result, or a message that names the cause."""

import csv
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from helpers import planted, refusal

RNG = np.random.default_rng(0)
NUMBERS = np.round(RNG.standard_normal((40, 4)) * [1, 1, 900, 1], 2)
NAMES = ["Größe", "b", "c", "y"]
FIT = ("--target", "y", "--link", "linear", "--method", "sgd")


def table(separator=",", form="{:.2f}".format, names=NAMES, end="\n", rows=NUMBERS):
    lines = ([separator.join(names)] if names else []) + [
        separator.join(map(form, row)) for row in rows
    ]
    return end.join(lines) + end


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


def with_row_names(first):
    lines = table().splitlines()
    return "\n".join([first + lines[0], *(f'"{i + 1}",{line}' for i, line in enumerate(lines[1:]))])


VARIANTS = {
    "semicolons and decimal commas": table(";", german),
    "tabs": table("\t"),
    "spaces": table("   ", "{:9.2e}".format, rows=NUMBERS[:0]) + table(" ", "{:.18e}".format, None),
    "padded": table(" , "),
    "quoted thousands": table(form='"{:,.2f}"'.format),
    "quoted decimal commas": table(form=lambda value: f'"{german(value)}"'),
    "byte order mark and CRLF": "\ufeff" + table(end="\r\n"),
    "CR": table(end="\r"),
    "title": "Results, May 2020\nRun 3,,,\n\n" + table(),
    "excel hint": "sep=;\n" + table(";"),
    "blank rows": table(end="\n\n") + ",,,\n,,,\n",
    "trailing separator": table(end=",\n"),
    "numpy header": "# " + table(),
    "pandas index": with_row_names(","),
    "R row names": with_row_names(""),
    "minus signs": table().replace("-", "\u2212"),
}


def results(text, *flags, encoding="utf-8"):
    Path("table.csv").write_bytes(text.encode(encoding))
    fit, spike = planted("index", "table.csv", *FIT, *flags), planted("spike", "table.csv", *flags)
    return fit["columns"], fit["direction"], spike["amplitude"], spike["noise"]


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_give_the_clean_result(name):
    assert results(VARIANTS[name]) == results(table())


def test_numbers_are_read_to_the_last_bit():
    rng = np.random.default_rng(1)
    values = rng.standard_normal(4000) * 10.0 ** rng.integers(-12, 12, 4000)
    forms = ("", ".18e", ".16g", ".3f", ".25f", ".0f", ".5E")
    texts = [format(value, form) for value in values.tolist() for form in forms]
    texts += [".5", "5.", "1e-400", "1e-00000000001"]
    # So near halfway between two doubles that a long double cannot tell the side.
    texts += [f"{Decimal(x) + Decimal(np.spacing(x)) / 2:.18e}" for x in values.tolist()]
    Path("row.csv").write_text(",".join(texts))
    planted("simulate spike --spike row.csv --samples 1 --out data.npy --truth read.npy")
    assert np.load("read.npy").tolist() == [float(text) for text in texts]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_quoting_agrees_with_pythons_writer(separator, quoting):
    names = ['say "a", twice', 'a";"b', "two\nlines", '5" \t"', '"', "y"]
    with open("table.csv", "w", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator, quoting=quoting)
        writer.writerows([names, *RNG.standard_normal((30, 6)).tolist()])
    assert planted("index", "table.csv", *FIT)["columns"] == names[:-1]


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_other_encodings_must_be_named(encoding):
    assert results(table(), "--encoding", encoding, encoding=encoding) == results(table())
    Path("table.csv").write_bytes(table().encode(encoding))
    assert "--encoding" in refusal(1, "index", "table.csv", *FIT)


@pytest.mark.parametrize(
    "spelling", ["", "NA", "n/a", "NaN", "#N/A", "null", "None", "?", "-", "."]
)
def test_missing_values(spelling):
    Path("table.csv").write_text(table() + f"1,{spelling},2,3\n")
    report = planted("index", "table.csv", *FIT)
    assert (report["rows"], report["missing_columns"], report["missing_counts"]) == (40, ["b"], [1])
    report = planted("spike", "table.csv")
    assert (report["samples"], report["missing_cells"]) == (41, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table() + "1,2,3\n", "line 42 has 3 fields"),
        (table(end="\r\n") + '1,"2,3,4\n1,2,3,4\n', "opens on line 42"),
        (table() + "1,2,oops,4\n", "line 42"),
        (table("\t", "{:.0f}".format) + "1,234\t2\t3\t4\n", "--decimal"),
        (table(rows=[]), "no rows"),
        ("", "no rows"),
    ],
)
def test_faults_are_located(text, cause):
    Path("table.csv").write_bytes(text.encode())
    assert cause in refusal(1, "index", "table.csv", *FIT)
    assert cause in refusal(1, "spike", "table.csv")
