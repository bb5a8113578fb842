from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, DECODER, refusal, relu_network

NOISE = np.random.default_rng(0).standard_normal((20, 784))


def with_cell(value):
    data = NOISE.copy()
    data[4, 6] = value
    return data


@pytest.fixture(autouse=True)
def earlier_outputs_survive(in_scratch_folder):
    Path("out.npy").write_text("earlier")
    yield
    assert Path("out.npy").read_text() == "earlier" and not list(Path().glob("*.part"))


@pytest.mark.parametrize(
    ("data", "flags", "cause"),
    [
        (with_cell(-np.inf), [], "row 5, column 7 of the data is infinite"),
        (with_cell(np.inf).astype("f4"), [], "row 5, column 7 of the data is infinite"),
        (NOISE[:, :100], ["--prior", DECODER], "length 784, but the data have 100"),
        (NOISE, ["--model", "wigner"], "square"),
        (NOISE[:, :20], ["--model", "wigner"], "symmetric"),
        (NOISE[:1], [], "one row"),
        (NOISE[:, :1], [], "one column"),
        (np.ones((5, 5)), [], "no column of the data varies"),
        (NOISE + 1j, [], "complex"),
        (np.zeros((0, 5)), [], "no numbers"),
        (NOISE, ["--prior", "absent.onnx"], "absent.onnx: cannot open"),
        (NOISE, ["--plot", "absent/picture.png"], "cannot write absent/picture.png"),
    ],
)
def test_bad_data(data, flags, cause):
    np.save("data.npy", data)
    assert cause in refusal(1, "spike", "data.npy", "--out", "out.npy", *flags)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("spike data.npy --metod pca", "unknown flag --metod"),
        ("spike data.npy --method svd", "not 'svd'"),
        ("spike data.npy --method mm", "needs --prior"),
        ("spike data.npy --step 0.1", "--step applies only with --method descent"),
        ("spike data.npy --out data.npy", "overwrite the input"),
        ("spike data.npy --plot picture.jpg", ".png|.svg|.pdf"),
        ("spike", "DATA is missing"),
        ("sgd --dim 10", "--link is required"),
        ("sgd --link tanh --dim 1", "at least 2"),
        ("sgd --link tanh --dim 10 --inputs student:2", "more than 2 degrees"),
        ("sgd --link tanh --dim 10 --step 0,1", "takes a number"),
        ("sgd --link hermite2 --student hermite3 --dim 10", "no drift"),
        ("recover", "unknown"),
    ],
)
def test_wrong_calls(words, cause):
    np.save("data.npy", NOISE)
    assert cause in refusal(2, *words.split())


@pytest.mark.parametrize("share", [0.0001, 0.3, 0.999])
@pytest.mark.parametrize(
    "source", ["data.npy", "network.npz", DECODER, DATA / "fashion_mlp.safetensors"]
)
def test_truncated_files(source, share):
    np.save("data.npy", NOISE)
    relu_network(np.random.default_rng(1), [4, 30, 784])
    whole, cut = Path(source).read_bytes(), Path("cut" + Path(source).suffix)
    cut.write_bytes(whole[: int(share * len(whole))])
    files = [cut] if source == "data.npy" else ["data.npy", "--prior", cut]
    message = refusal(1, "spike", *files, "--out", "out.npy")
    assert "truncated" in message and cut.name in message


def test_a_dead_network():
    np.save("data.npy", NOISE)
    np.savez("dead.npz", first=np.zeros((8, 3)), second=np.ones((784, 8)))
    assert "output is zero" in refusal(
        1, "spike", "data.npy", "--prior", "dead.npz", "--out", "out.npy"
    )
