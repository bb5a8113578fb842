import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import DECODER, garments, planted, recover, wishart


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
    assert png_size("runs.png") == (1120, 680)
    assert Path("runs.pdf").read_bytes().startswith(b"%PDF")
