"""What people put around a table, and around a matrix's channels."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import planted, refusal, wishart

RNG = np.random.default_rng(0)
X = np.round(RNG.standard_normal((60, 3)), 3)
TABLE = np.c_[X, np.round(X @ [1, 2, 3] + RNG.standard_normal(60), 3)]
SPECTRA = np.round(wishart(RNG, RNG.standard_normal(20), 40), 2)
WAVELENGTHS = np.round(400 + 10 * np.arange(20) + 0.03 * np.arange(20) ** 2, 1)


def lines(rows):
    return [",".join(map(str, row)) for row in rows]


def run(text, *command):
    Path("a.csv").write_text("\n".join(text) + "\n")
    return planted(command[0], "a.csv", *command[1:])


HEAD, ROWS = "a,b,c,y", lines(TABLE)
NAMED = [
    f"{name},{line}"
    for name, line in zip(["name", *(f"p{i}" for i in range(60))], [HEAD, *ROWS], strict=True)
]
SUMS = lines([np.round(TABLE.sum(0), 2)])[0]
TABLES = {
    "units": [HEAD, "mm,kg,1,mV", *ROWS],
    "a few units": [HEAD, "(mm),,-", *ROWS],
    "two rows of units": [HEAD, "mm,kg,s,mV", "Avg,Avg,Max,Smp", *ROWS],
    "many comments": ["# it's \"odd, 1, 2, 3"] * 500 + [HEAD, *ROWS],
    "comments among the rows": [HEAD, "# begin", *ROWS[:9], "# 1, 2", *ROWS[9:], "#end"],
    "comments and spaces": [
        "# one two three four",
        "#",
        *(line.replace(",", " ") for line in [HEAD, *ROWS]),
    ],
    "a header in the comments": ["# a record, of four, short, parts", "# " + HEAD, "#-----", *ROWS],
    "an instrument's preamble": [f"Setting {i},{i}" for i in range(45)] + ["", HEAD, *ROWS],
    "a total": [HEAD, *ROWS, "Total,1,2,3"],
    "a bare total": [HEAD, *ROWS, SUMS],
    "summaries of named rows": [*NAMED, "Min,0,0,0,0", "Mean,1,2,3,4", "SD,1,1,1,1"],
    "notes": [
        HEAD,
        *ROWS,
        ",,,",
        "Source: the survey, 2020",
        "* estimated, as in a, b, c, d and e",
    ],
    "joined files": [
        HEAD,
        "mm,kg,s,mV",
        *ROWS[:30],
        "",
        "Second site",
        "\ufeff" + HEAD,
        "mm,kg,s,mV",
        *ROWS[30:],
    ],
}


@pytest.mark.parametrize("name", TABLES)
def test_margins_are_skipped_and_reported(name):
    clean, report = (run(text, "index", "--target y") for text in ([HEAD, *ROWS], TABLES[name]))
    assert (report["rows"], report["rows_dropped"], report["direction"]) == (
        60,
        0,
        clean["direction"],
    )
    assert "skipped" in report["warnings"][0]


@pytest.mark.parametrize("last", ["Max", "SD", "#12"])
def test_a_last_row_that_only_sounds_like_a_margin_stays(last):
    assert run([*NAMED, f"{last},1,2,3,14"], "index", "--target y --no-screen")["rows"] == 61


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            [HEAD, *ROWS, "", "p,q,r,s", *ROWS],
            "line 63, which starts with 'p', seems to begin a second table",
        ),
        ([HEAD, *ROWS, "", "Results", "p,q", "1,2"], "second table"),
        ([HEAD, *(f"{row},ok" for row in ROWS)], "the first field is no row name"),
        (["id," + HEAD, *(f"{i},{row},0" for i, row in enumerate(ROWS))], "no row name"),
        ([*NAMED, "p60,1.5"], "line 62 has 2 fields"),
    ],
)
def test_what_is_ambiguous_is_refused(text, cause):
    Path("a.csv").write_text("\n".join(text))
    assert cause in refusal(1, "index a.csv --target y")


def beside(before=(), after=(), names=None):
    columns = [
        *before,
        *zip(names or [f"w{w}" for w in WAVELENGTHS], *SPECTRA, strict=True),
        *after,
    ]
    return lines(zip(*columns, strict=True))


CLASSES, PEOPLE = RNG.integers(1, 4, 40).tolist(), [f"s{i}" for i in range(40)]
BY_COLUMN = lines([["nm", *PEOPLE], *np.c_[WAVELENGTHS, SPECTRA.T]])
MATRICES = {
    "bare wavelengths": (lines([WAVELENGTHS, *SPECTRA]), ""),
    "falling wavenumbers": (lines([1e7 / WAVELENGTHS, *SPECTRA]), ""),
    "times within the data's range": (lines([np.linspace(-0.2, 0.8, 20), *SPECTRA]), ""),
    "wavelengths twice": (lines([WAVELENGTHS, *SPECTRA[:20], WAVELENGTHS, *SPECTRA[20:]]), ""),
    "an empty corner": (beside([["", *range(40)]], names=list(WAVELENGTHS)), ""),
    "names, then wavelengths": (beside([["sample", *PEOPLE]], names=list(WAVELENGTHS)), ""),
    "names in no order": (
        beside([["sample", *PEOPLE]], names=list(RNG.permutation(20))),
        "--header yes",
    ),
    "row names and no header": (beside([["", *PEOPLE]])[1:], ""),
    "wavelengths under names": (lines([[f"c{j}" for j in range(20)], WAVELENGTHS, *SPECTRA]), ""),
    "responses": (beside([["fat", *SPECTRA[:, 3] * 9]], [["water", *SPECTRA[:, 4]]]), ""),
    "a class in words": (beside(after=[["kind", *RNG.choice(["a", "b"], 40)]]), ""),
    "a class without a header": (beside([["", *CLASSES]])[1:], ""),
    "a column of times": (
        beside([["time", *np.arange(40) / 250]], names=list("abcdefghijklmnopqrst")),
        "",
    ),
    "a sample in each column": (BY_COLUMN, "--transpose"),
    "the same without a header": (BY_COLUMN[1:], "--transpose"),
    "the same without an axis": (lines(SPECTRA.T), "--transpose"),
    "a range of values": (
        beside(after=[["900", *CLASSES]], names=list(WAVELENGTHS)),
        "--columns 350:700",
    ),
    "a range of names": (beside([["w1", *CLASSES]]), f"--columns w400.0:w{WAVELENGTHS[-1]}"),
    "ignored by name and number": (
        beside([["w1", *PEOPLE]] * 2, [["w2", *SPECTRA[:, 0]]]),
        "--ignore 2,w2",
    ),
}


@pytest.mark.parametrize("name", MATRICES)
def test_a_matrix_gives_its_channels(name):
    run(MATRICES[name][0], "spike", "--out a.npy", MATRICES[name][1])
    run(lines(SPECTRA), "spike", "--out clean.npy")
    assert np.load("a.npy") == pytest.approx(np.load("clean.npy"), abs=1e-4)


@pytest.mark.parametrize("text", [BY_COLUMN, BY_COLUMN[1:]])
def test_spectra_in_columns_are_not_taken_for_rows(text):
    Path("a.csv").write_text("\n".join(text))
    assert "--transpose" in refusal(1, "spike a.csv")


def test_numbers_that_cannot_be_read_are_not_set_aside_as_text():
    Path("a.csv").write_text("\n".join(re.sub(r"-([\d.]+)", r"(\1)", line) for line in beside()))
    assert "which is not a number" in refusal(1, "spike a.csv")


def test_rising_rows_and_drifting_columns_are_data():
    rising = SPECTRA / 100 + np.arange(20) + np.arange(40)[:, None]
    report = run(lines(rising), "spike", "--out a.npy")
    assert (report["samples"], np.load("a.npy").size) == (40, 20)


def test_a_recovery_of_all_columns_still_takes_them_all():
    run(MATRICES["responses"][0], "spike", "--columns 1:22 --save r.safetensors")
    assert planted("apply r.safetensors a.csv --scores s.csv")["columns"] == 22


@pytest.mark.parametrize(
    ("mark", "flags"),
    [(-999, ""), (9.97e36, ""), (-7, "--missing -7"), ("n.d.", "--missing ***,n.d.")],
)
def test_marks_in_a_matrix(mark, flags):
    marked, blank = SPECTRA.astype(object), SPECTRA.copy()
    marked[::9, 3], blank[::9, 3] = mark, np.nan
    wanted = run(lines(blank), "spike")["amplitude"]
    assert run(lines(marked), "spike", flags)["amplitude"] == wanted
    if mark != "n.d.":
        np.save("a.npy", marked.astype("f4"))
        assert planted("spike a.npy", flags)["amplitude"] == pytest.approx(wanted, 1e-4)


def test_the_last_letter_of_a_file_is_not_lost_in_conversion():
    text = "\n".join(["y,a,kind", *(f"{y},{a},{'xa' if a > 0 else 'xo'}" for a, _, _, y in TABLE)])
    Path("a.csv").write_bytes(text.encode("cp1258"))
    assert planted("index a.csv --target y --encoding cp1258")["columns"] == ["a", "kind=xo"]
