"""Files that ask for too much are refused by name, within 1 GB of memory and seconds of work."""

import gzip
import json
import resource
import struct
import subprocess
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import tifffile
from graphs import random, save
from helpers import BUILD, DATA, IS_SANITISED, ROOT, words
from scipy.io import savemat


def confine():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    # AddressSanitizer reserves terabytes of addresses for itself.
    if not IS_SANITISED:
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


def refusal(*arguments):
    command = ["env", "OPENBLAS_NUM_THREADS=1", BUILD / "planted", *words(arguments)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=confine)
    assert done.returncode in (1, 2) and done.stderr.startswith("planted"), done.stderr
    return done.stderr


def npy_header(shape):
    text = repr({"descr": "<f4", "fortran_order": False, "shape": shape}).encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text


def safetensors(header):
    return struct.pack("<Q", len(header)) + header.encode()


def protobuf(field, content):
    size, prefix = len(content), [field << 3 | 2]
    while size >= 128:
        prefix.append(size & 127 | 128)
        size >>= 7
    return bytes([*prefix, size]) + content


HUGE = {"w": {"dtype": "F32", "shape": [10**6, 10**6], "data_offsets": [0, 4 * 10**12]}}
FILES = {
    "terabytes.npy": (lambda: npy_header((10**6, 10**6)), "promises 4000000000000 bytes"),
    "overflow.npy": (lambda: npy_header((2**62, 4)), "impossible shape"),
    "axes.npy": (lambda: npy_header((1,) * 9) + bytes(4), "more than 8 axes"),
    "terabytes-ubyte.gz": (
        lambda: gzip.compress(b"\0\0\x08\2" + struct.pack(">II", 10**6, 10**6)),
        "100 times its size",
    ),
    "terabytes.safetensors": (lambda: safetensors(json.dumps(HUGE)), "truncated"),
    "header.safetensors": (lambda: struct.pack("<Q", 2**40) + b"{}", "limit of 4 MB"),
    "deep.safetensors": (lambda: safetensors('{"a":' + "[" * 10**6), "not valid JSON"),
    "nodes.onnx": (lambda: protobuf(7, protobuf(1, b"") * 10**7), "limit of 100000 nodes"),
    "fields.csv": (lambda: b"1," * 2**24, "limit of 16777216 fields"),
    "hollow.csv": (lambda: b"a,b" + b"," * 10**5 + b"\n" + b"1,2\n" * 10**5, "far more columns"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_claims_too_much(name):
    content, cause = FILES[name]
    Path(name).write_bytes(content())
    assert cause in refusal("prior info" if name.endswith(("onnx", "tensors")) else "spike", name)


def test_a_zip_bomb():
    with (
        zipfile.ZipFile("bomb.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("w.npy", "w") as member,
    ):
        member.write(npy_header((300, 2**20)))
        for _ in range(300):
            member.write(bytes(2**22))
    assert "50 times its size" in refusal("prior info bomb.npz")
    assert "50 times its size" in refusal("spike bomb.npz:w")


def huge_hdf5(name):
    with h5py.File(name, "w") as file:
        file.create_dataset("x", (10**6, 10**6), "f4", chunks=True)


def huge_tiff(name):
    tifffile.imwrite(name, np.zeros((4, 4), "u1"))
    with tifffile.TiffFile(name, mode="r+b") as file:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            file.pages[0].tags[tag].overwrite(10**6)


def huge_matlab(name):
    savemat(name, {"s": {"x": np.zeros((3000, 4000))}}, do_compression=True)


def huge_csv(name):
    Path(name).write_bytes(gzip.compress(b"1,2\n" * 2**20) * 500)


def huge_spss(name):
    pd.DataFrame(np.zeros((2**14, 640), "i1")).add_prefix("v").to_stata(
        "plain.dta", write_index=False
    )
    subprocess.run(["readstat", "plain.dta", name], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.h5", huge_hdf5),
        ("a.tif", huge_tiff),
        ("a.mat:s.x", huge_matlab),
        ("a.csv.gz", huge_csv),
        ("a.zsav", huge_spss),
    ],
)
def test_a_file_that_unpacks_too_far(name, write):
    write(name.split(":")[0])
    assert "100 times its size" in refusal("spike", name)


@pytest.mark.skipif(IS_SANITISED, reason="AddressSanitizer needs terabytes of addresses")
@pytest.mark.parametrize(("kilobytes", "fits"), [(150_000, False), (400_000, True)])
def test_a_fit_under_a_limit_on_addresses_ends(kilobytes, fits):
    table = ROOT / "examples/data/airquality_raw.csv"
    script = f"ulimit -v {kilobytes}; exec {BUILD}/planted index {table} --target Ozone --threads 2"
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True, timeout=20)
    assert (done.returncode, "out of memory" in done.stderr) == (0 if fits else 1, not fits)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([("Expand", [0, [10**6, 10**6, 4]], {})], "limit of 2^28"),
        (
            [("Expand", [0, [1, 2**25, 4]], {}), *(("Relu", [i], {}) for i in range(1, 5))],
            "far larger than its weights",
        ),
        (
            [("Expand", [random(1), [10**7, 4]], {}), ("Add", [0, 1], {})],
            "far larger than its weights",
        ),
        (
            [("Expand", [0, [1, 2**26, 4]], {}), ("Transpose", [1], {})],
            "far larger than its weights",
        ),
        (
            [("Conv", [0, random(1, 1, 2)], {"dilations": [10**9], "pads": [10**9, 0]})],
            "limit of 2^28",
        ),
        ([("Relu", [i], {}) for i in range(10001)], "more than 10000 operations"),
    ],
)
def test_a_graph_that_makes_too_much(steps, cause):
    save((1, 4), *steps)
    assert cause in refusal("prior info model.onnx")


def test_oversized_models_specs_links_and_tables():
    table = DATA / "model_v1_table.csv"
    Path("deep.json").write_text("[" * 10**6)
    Path("long.json").write_text(" " * 2**25 + "{}")
    axis = list(range(2, 1000))
    Path("grid.json").write_text(
        json.dumps({"experiment": "sgd", "grid": {"dim": axis, "steps": axis}})
    )
    np.save("wide.npy", np.random.default_rng(0).standard_normal((8, 2**18 + 2), "f4"))
    for command, cause in [
        (f"predict deep.json {table}", "depth"),
        (f"predict long.json {table}", "limit of 32 MB"),
        ("sweep deep.json --out study", "depth"),
        ("sweep long.json --out study", "limit of 4 MB"),
        ("sweep grid.json --out study", "limit of 100000 cells"),
        (f"sgd --dim 5 --link {'(' * 10**5}t", "nests deeper"),
        (f"sgd --dim 5 --link {'t+' * 10**4}t", "more than 128"),
        ("index wide.npy --target y", "limit of 262144"),
    ]:
        assert cause in refusal(command)
