import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import DECODER, garments, planted, recover, wigner, wishart


def png_size(path):
    content = Path(path).read_bytes()
    assert content.startswith(b"\x89PNG")
    return struct.unpack(">II", content[16:24])


def svg_images(path):
    return len(list(ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}image")))


@pytest.mark.parametrize(
    ("shape", "flags", "images"),
    [((784,), [], 0), ((28, 28), [], 2), ((784,), ["--shape", "28x28"], 2)],
)
def test_spikes_are_images_only_where_they_have_a_shape(shape, flags, images):
    data = wishart(np.random.default_rng(0), garments()[0], 100).reshape(100, *shape)
    recover(data, "--prior", DECODER, "--method", "map", "--plot", "spike.svg", *flags)
    assert svg_images("spike.svg") == images


def test_each_ending_gives_its_format():
    for ending in ("png", "pdf"):
        planted("sgd", "--link", "tanh", "--dim", 5, "--steps", 100, "--plot", f"runs.{ending}")
    assert png_size("runs.png") == (1120, 700)
    assert Path("runs.pdf").read_bytes().startswith(b"%PDF")


def noisy_images(count, rows=300):
    """Saves so many strong 8 x 8 spikes as the truth, and samples of them as the data."""
    rng = np.random.default_rng(0)
    spikes = np.linalg.qr(rng.standard_normal((64, 64)))[0][:count] * 5
    data = rng.standard_normal((rows, count)) @ spikes + rng.standard_normal((rows, 64))
    np.save("data.npy", data.reshape(rows, 8, 8))
    np.save("truth.npy", spikes)


def svg_dots(path, colour=""):
    """Only dots and letters are drawn with curves, and letters have no colour of their own."""
    paths = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}path")
    paints = (p.get("fill", "") + p.get("style", "") for p in paths if "C" in p.get("d"))
    return sum("rgb(" + colour in paint for paint in paints)


BLUE = "0%"


@pytest.mark.parametrize(
    ("spikes", "flags", "images"),
    [
        (3, "--components 3", 6),
        (3, "--components 3 --method pca", 3),
        (3, "--components 3 --truth truth.npy", 9),
        (3, "--components 2 --truth truth.npy", 7),
        (3, "--truth truth.npy", 5),
        (3, "--components 5 --truth truth.npy", 13),
        (10, "--components 10 --truth truth.npy", 30),
        (13, "--components 13 --truth truth.npy", 13),
        (0, "--components auto", 0),
    ],
)
def test_each_component_has_a_panel_beside_its_truth_and_pca_s(spikes, flags, images):
    noisy_images(spikes)
    planted(
        "spike data.npy --plot spike.svg", flags, "" if "pca" in flags else "--structure smooth"
    )
    assert svg_images("spike.svg") == images


@pytest.mark.parametrize(("spikes", "rows", "scores"), [(0, 300, 0), (1, 90, 90), (3, 9000, 3000)])
def test_the_spectrum_and_the_scores_have_their_dots(spikes, rows, scores):
    noisy_images(spikes, rows)
    planted("spike data.npy --components auto --plot spike.svg")
    assert svg_dots("spike.svg") == max(spikes, 1) + 10 + scores
    assert svg_dots("spike.svg", BLUE) == spikes + scores


def test_a_wigner_matrix_has_a_spectrum_and_no_scores():
    matrix = wigner(np.random.default_rng(0), np.sin(np.arange(100) / 9) / 3, 1)
    recover(matrix, "--model wigner --plot spike.svg")
    assert (svg_dots("spike.svg"), svg_dots("spike.svg", BLUE)) == (11, 1)


def test_a_sparse_spike_has_a_dot_on_each_of_its_entries():
    spike = np.zeros(1000)
    spike[::125] = 2
    recover(wishart(np.random.default_rng(0), spike, 100), "--structure sparse --plot spike.svg")
    assert svg_dots("spike.svg") == 8 + 11 + 100


@pytest.mark.parametrize("shape", ["200", "10x20", "50x4"])
def test_the_most_components_fit_on_a_page(shape):
    data = np.random.default_rng(0).standard_normal((150, 200))
    recover(data, "--method pca --components 100 --plot spike.png --shape", shape)
    assert max(png_size("spike.png")) < 12_000


def test_a_picture_changes_no_result():
    noisy_images(3)
    plain = planted("spike data.npy --components 3")
    drawn = planted("spike data.npy --components 3 --plot spike.pdf")
    assert drawn.pop("data_passes") > plain.pop("data_passes") and plain.items() <= drawn.items()
