"""The report and the files of `planted spike` for several components, and for none."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import DECODER, cosine, execute, garments, on_ranks, planted, recover, refusal

WAVES = np.sin(np.outer([1, 2, 3], np.linspace(0, 2 * np.pi, 120))) / 60**0.5


def mixed(spikes, rows=300):
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((rows, spikes.shape[1]))
    return rng.standard_normal((rows, len(spikes))) @ spikes + noise


@pytest.fixture
def waves():
    """The truth lists the spikes in another order than their strengths'."""
    np.save("data.npy", mixed(WAVES * [[2], [6], [4]]))
    np.save("truth.npy", WAVES)


def printed(*flags):
    done = execute("spike data.npy", *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout


def table(text):
    return [line.split() for line in text.splitlines() if re.match(r" +\d+ ", line)]


def test_the_table_has_each_component_s_figures(waves):
    flags = "--components 4 --truth truth.npy"
    report, text = planted("spike data.npy --out found.npy", flags), printed(flags)
    assert text.startswith("Found 3 of the 4 spikes") and "only the spikes' span is known" in text
    *found, last = table(text)
    assert [int(row[-1]) for row in found] == [2, 3, 1]
    for j, (row, estimate) in enumerate(zip(found, np.load("found.npy"), strict=False)):
        assert row[2:4] == ["<", "0.002"] and row[5] == report["structures"][j]
        assert float(row[1]) == pytest.approx(np.linalg.norm(estimate), rel=1e-3)
        assert float(row[4]) == pytest.approx(report["predicted_cosines"][j], abs=1e-3)
        assert float(row[6]) == pytest.approx(cosine(estimate, WAVES[int(row[7]) - 1]), abs=1e-3)
    assert last[-5:] == ["-", "-", "not", "a", "finding"]


def test_one_component_has_lines_and_no_table():
    np.save("data.npy", mixed(6 * WAVES[:1]))
    text = printed()
    assert not table(text) and "basis" not in text and re.search(r"amplitude +[56]\.", text)
    assert re.search(r"structure +\w+, learned from the data", text)
    assert re.search(r"structure +smooth, as asked", printed("--structure smooth"))
    assert "structure" not in printed("--method pca")


def test_an_untested_method_has_no_p_values(waves):
    text = printed("--method pca --components 3")
    assert "p-value" not in text and [len(row) for row in table(text)] == [3] * 3


def test_a_prior_separates_and_says_so():
    np.save("data.npy", mixed(3 * garments()[:2]))
    assert "separate: each component is one spike" in printed("--components 2 --prior", DECODER)


def test_a_long_table_is_cut_and_json_stays_one_short_line(waves):
    text = printed("--components 30")
    assert len(table(text)) == 20 and "and 10 more" in text
    text = printed("--components 30 --truth truth.npy --plot p.svg --json")
    report = json.loads(text, parse_constant=pytest.fail)
    assert text.count("\n") == 1 and len(report["amplitudes"]) == 30
    assert all(np.size(value) <= 30 for value in report.values())


@pytest.mark.parametrize(
    ("flags", "shape"),
    [("", (120,)), ("--components 1", (120,)), ("--components 2", (2, 120))],
)
def test_files_have_a_row_for_each_of_several(waves, flags, shape):
    np.save("data.npy", np.load("data.npy").reshape(-1, 10, 12))
    report = planted("spike data.npy --out e.npy --uncertainty u.csv", flags)
    planted("spike data.npy --out e.csv --uncertainty u.npy", flags)
    for name in "eu":
        assert np.load(f"{name}.npy").shape == shape
        assert np.array_equal(np.loadtxt(f"{name}.csv", delimiter=","), np.load(f"{name}.npy"))
    amplitudes = np.linalg.norm(np.atleast_2d(np.load("e.npy")), axis=1)
    assert amplitudes == pytest.approx(report["amplitudes"])


@pytest.mark.parametrize("count", [0, 1, 3])
def test_an_open_count_always_gives_rows(count):
    found, report = recover(mixed(4 * WAVES[:count]), "--components auto --uncertainty u.npy")
    assert found.shape == np.load("u.npy").shape == (count, 120) and report["components"] == count
    text = printed("--components auto --out e.csv")
    assert len(Path("e.csv").read_text().splitlines()) == count
    assert ("amplitude" in text) == (count > 0)


def test_a_truth_is_rows_or_images_or_one_image(waves):
    flat = planted("spike data.npy --components 3 --truth truth.npy")
    np.save("images.npy", WAVES.reshape(3, 10, 12))
    np.savetxt("truth.csv", WAVES, delimiter=",")
    for name in ("images.npy", "truth.csv"):
        assert planted("spike data.npy --components 3 --truth", name) == flat
    np.save("image.npy", WAVES[2].reshape(10, 12))
    assert planted("spike data.npy --components 3 --truth image.npy")["matches"] == [0, 1, 0]
    assert planted("spike data.npy --truth truth.npy")["matches"] == [2]
    np.save("columns.npy", WAVES.T)
    assert "give a row for each spike" in refusal(1, "spike data.npy --truth columns.npy")


@pytest.mark.parametrize("flags", ["--components auto", "--components 3 --method pca"])
def test_ranks_find_the_same_components(waves, flags):
    flags += " --truth truth.npy"
    alone = planted("spike data.npy --out alone.npy --plot alone.png", flags)
    done = on_ranks(3, "spike data.npy --out split.npy --plot split.png", flags)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["matches"] == alone["matches"] == [2, 3, 1]
    np.testing.assert_allclose(np.load("split.npy"), np.load("alone.npy"), atol=1e-3)
    assert Path("split.png").stat().st_size == pytest.approx(Path("alone.png").stat().st_size, 0.02)
