import json
import struct
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, DECODER, decode, gradient_error, planted, recover, refusal, relu_network


def small_data():
    rng = np.random.default_rng(0)
    return (
        np.round(
            np.outer(rng.standard_normal(30), np.arange(12)) + 3 * rng.standard_normal((30, 12))
        )
        + 60
    )


@pytest.mark.parametrize("dtype", ["<f2", ">f4", ">f8", "g", "u1", "<i2", ">i4", "<i8", ">u8"])
@pytest.mark.parametrize(("order", "shape"), [("C", (30, 12)), ("F", (30, 12)), ("F", (30, 3, 4))])
def test_any_dtype_and_memory_order(dtype, order, shape):
    clean, _ = recover(small_data())
    estimate, _ = recover(np.asarray(small_data().reshape(shape), dtype, order))
    assert estimate == pytest.approx(clean, abs=1e-4)


def test_state_dicts_in_natural_order_with_named_activations():
    rng = np.random.default_rng(1)
    w, b, last, latents = (rng.standard_normal(shape) for shape in [(6, 3), 6, (9, 6), (4, 3)])
    np.savez_compressed("net.npz", **{"net.10.weight": last, "net.2.weight": w, "net.2.bias": b})
    assert "--activations" in refusal(2, "prior", "sample", "net.npz", "--out", "x.npy")
    outputs = decode("net.npz", latents, "--activations 'tanh, linear'")
    assert outputs == pytest.approx(np.tanh(latents @ w.T + b) @ last.T, abs=1e-5)


def test_safetensors_and_onnx_hold_the_same_decoder():
    latents = np.random.default_rng(2).standard_normal((70, 20))
    state_dict = decode(DATA / "fashion_mlp.safetensors", latents, "--activations", "relu,sigmoid")
    assert state_dict == pytest.approx(decode(DECODER, latents), abs=1e-6)


def test_gradients_of_the_papers_network():
    relu_network(np.random.default_rng(3), [6, 50, 70, 131])
    assert gradient_error("network.npz") < 5e-3


def test_stored_networks_open_and_are_plain_safetensors():
    planted(
        "simulate",
        "spike",
        "--network",
        "3,8,20",
        "--out",
        "x.npy",
        "--save-prior",
        "new.safetensors",
    )
    for path in (DATA / "network_v1.safetensors", Path("new.safetensors")):
        content = path.read_bytes()
        start = 8 + struct.unpack("<Q", content[:8])[0]
        header, latents = (
            json.loads(content[8:start]),
            np.random.default_rng(4).standard_normal((5, 3)),
        )
        wanted = latents
        for name in ("0.weight", "2.weight"):
            begin, end = header[name]["data_offsets"]
            weights = np.frombuffer(content[start + begin : start + end], "<f4").reshape(
                header[name]["shape"]
            )
            wanted = np.maximum(wanted @ weights.T, 0)
        assert decode(path, latents) == pytest.approx(wanted, abs=1e-6)


def test_a_later_format_asks_for_an_upgrade():
    stored = (DATA / "network_v1.safetensors").read_bytes()
    Path("later.safetensors").write_bytes(stored.replace(b'prior":"1"', b'prior":"9"'))
    assert "version 9" in refusal(1, "prior", "sample", "later.safetensors", "--out", "x.npy")
