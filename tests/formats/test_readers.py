"""Which reader a file's name and first bytes choose."""

import gzip
import io
import struct
from pathlib import Path

import numpy as np
import pytest
from helpers import execute, planted, refusal

NUMBERS = np.random.default_rng(0).integers(0, 200, (30, 6), "u1")


def written_by(save, **settings):
    save(buffer := io.BytesIO(), NUMBERS, **settings)
    return buffer.getvalue()


IDX = b"\0\0\x08\2" + struct.pack(">II", *NUMBERS.shape) + NUMBERS.tobytes()
CONTENTS = {
    "npy": written_by(np.save),
    "idx": IDX,
    "gzip": gzip.compress(IDX),
    "csv": written_by(np.savetxt, delimiter=","),
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.NPY", "npy"),
        ("a.npz", "npy"),
        ("a.idx", "npy"),
        ("a.idx", "idx"),
        ("a.npy", "idx"),
        ("a.gz", "gzip"),
        ("images-ubyte", "gzip"),
        ("all-ubyte/images", "idx"),
        ("images-ubyte.csv", "csv"),
        ("a.txt", "csv"),
        ("all-ubyte/a.txt", "csv"),
        ("a.xls", "csv"),
        ("npy", "csv"),
        ("a.onnx", "csv"),
    ],
)
def test_the_same_numbers_under_any_name(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(CONTENTS[content])
    np.save("plain.npy", NUMBERS)
    wanted = planted("spike plain.npy")["amplitude"]
    assert planted("spike", name)["amplitude"] == pytest.approx(wanted, 1e-4)


def test_refusals_and_help_list_the_formats():
    np.savez("both.npz", NUMBERS, labels=NUMBERS[0])
    Path("text.npy").write_bytes(CONTENTS["csv"])
    assert "after a colon: labels, arr_0" in refusal(1, "spike both.npz")
    assert "an array must be a .npy, IDX or .npz file" in refusal(1, "spike text.npy")
    assert "must be a .onnx, .safetensors or .npz file" in refusal(1, "prior info text.npy")
    shown = execute("spike --help").stdout
    assert (
        ".npy, IDX, .npz, .mat, HDF5, TIFF, Stata, SPSS, SAS or CSV" in shown
        and ".onnx, .safetensors or .npz" in shown
    )
