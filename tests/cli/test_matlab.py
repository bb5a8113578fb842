"""MATLAB's files, as SciPy writes them."""

import struct
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from helpers import garments, planted, recover, refusal, wishart
from scipy.io import savemat


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i2"])
def test_images_give_the_result_of_the_same_npy(dtype, compressed):
    data = (50 * wishart(np.random.default_rng(0), 4 * garments()[0], 60)).astype(dtype)
    savemat("a:b.mat", {"note": "hello", "Y": data.reshape(60, 49, 16)}, do_compression=compressed)
    planted("spike a:b.mat:Y --out matlab.npy")
    assert np.load("matlab.npy") == pytest.approx(recover(data, "--shape 49x16")[0], rel=1e-9)


def test_a_table_and_its_response():
    x = np.random.default_rng(0).standard_normal((200, 3))
    savemat("two.mat", {"X": x, "y": np.sin(x[:, 1])})
    savemat("one.mat", {"T": np.c_[x, np.sin(x[:, 1])]}, format="4")
    apart = planted("index two.mat:X --response two.mat:y")
    assert apart == planted("index one.mat --target y") and apart["direction"][1] > 0.999


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("all.mat", "z, words, thin, record"),
        ("all.mat:Z", "z, words, thin, record"),
        ("all.mat:z", "real numbers"),
        ("all.mat:words", "real numbers"),
        ("all.mat:record", "fields after a dot: a"),
        ("all.mat:record.a.b", "no part"),
        ("all.mat:thin", "sparse"),
        ("none.mat:Y", "cannot open"),
    ],
)
def test_what_cannot_be_read_is_named(name, cause):
    variables = {
        "z": 1j * np.eye(3),
        "words": "ab",
        "thin": scipy.sparse.eye(3),
        "record": {"a": 1},
    }
    savemat("all.mat", variables)
    assert cause in refusal(1, "spike", name)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("share", [0.001, 0.5, 0.99])
def test_a_truncated_file_is_refused(share, compressed):
    savemat("a.mat", {"Y": np.random.default_rng(0).random((99, 50))}, do_compression=compressed)
    content = Path("a.mat").read_bytes()
    Path("a.mat").write_bytes(content[: int(share * len(content))])
    assert "a.mat:Y: it is" in refusal(1, "spike a.mat:Y")


NUMBERS = np.random.default_rng(0).standard_normal((30, 6))


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("part", ["s.inner.x", "s.trials{2}", "s(1).inner(1).x"])
def test_fields_and_cells(part, compressed):
    trials = np.empty(2, object)
    trials[:] = [np.eye(3), NUMBERS]
    savemat(
        "a.mat",
        {"s": {"rate": 250, "inner": {"x": NUMBERS}, "trials": trials}},
        do_compression=compressed,
    )
    assert planted(f"spike a.mat:{part}") == recover(NUMBERS)[1]


def element(kind, content):
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)


@pytest.mark.parametrize("kind", [16, 17])
def test_a_function_handle_or_an_object_beside_the_array(kind):
    savemat("a.mat", {"Y": NUMBERS})
    content = Path("a.mat").read_bytes()
    head = element(6, struct.pack("<II", kind, 0)) + element(5, struct.pack("<ii", 1, 1)) * (
        kind == 16
    )
    savemat("inner.mat", {"inner": {"function": "sin"}})  # MATLAB describes a handle by a struct
    code = element(14, head + element(1, b"handle") + Path("inner.mat").read_bytes()[128:])
    Path("a.mat").write_bytes(content[:128] + code + content[128:])
    # matio never frees what is inside a handle.
    assert planted("spike a.mat:Y", LSAN_OPTIONS="detect_leaks=0") == recover(NUMBERS)[1]


def test_the_limit_counts_the_bytes_of_the_class():
    events = np.zeros((100, 10**5), "u1")
    events[:, :10] = np.random.default_rng(0).integers(0, 9, (100, 10))
    savemat("a.mat", {"Y": events}, do_compression=True)
    assert planted("spike a.mat --columns 1:10")["samples"] == 100
