"""Rows split between ranks, and files that are streamed."""

import json
import os
import subprocess

import numpy as np
import pytest
from helpers import (
    BUILD,
    DECODER,
    cosine,
    garments,
    on_ranks,
    planted,
    recover,
    relu_network,
    wigner,
    wishart,
)


@pytest.mark.parametrize("flags", ["--method pca", "--prior network.npz", f"--prior {DECODER}"])
def test_a_row_split_spike_agrees_with_the_single_process_one(flags):
    rng = np.random.default_rng(0)
    spike = relu_network(rng, (5, 60, 784)) if "network" in flags else garments()[0]
    data = (wishart(rng, 2 * spike, 1000) * rng.uniform(0.5, 2, 784) + 30).astype(np.float32)
    estimate, alone = recover(data, flags)
    done = on_ranks(3, "spike data.npy --out split.npy", flags)
    assert json.loads(done.stdout)["data_passes"] == alone["data_passes"], done.stderr
    # Rounding can flip a Langevin chain's decision, after which it follows another path.
    # It also moves the point where mm stops, as reversing the rows does.
    tolerance = 2e-2 if "onnx" in flags else 5e-3 if "network" in flags else 1e-4
    assert np.linalg.norm(np.load("split.npy") - estimate) < tolerance * np.linalg.norm(estimate)


def test_the_rank_that_holds_a_bad_cell_names_it():
    data = np.random.default_rng(0).standard_normal((90, 20))
    data[80, 3] = np.inf
    np.save("data.npy", data)
    done = on_ranks(3, "spike data.npy")
    assert done.returncode == 1 and done.stderr.count("planted spike:") == 1
    assert "row 81, column 4" in done.stderr


@pytest.mark.parametrize("layout", ["f4 C wishart", "f8 C wishart", "f4 F wishart", "f4 C wigner"])
def test_streaming_does_not_change_a_spike(layout):
    dtype, order, model = layout.split()
    rng, spike = np.random.default_rng(1), garments()[1]
    data = wishart(rng, 2 * spike, 900) if model == "wishart" else wigner(rng, spike, 0.5)
    data = np.array(data, dtype, order=order)
    held, streamed = (recover(data, "--model", model, flag)[0] for flag in ("", "--stream-above 0"))
    assert np.array_equal(held, streamed)


def peak_megabytes(arguments):
    running = subprocess.Popen([BUILD / "planted", *arguments.split(), "--threads=1", "--quiet"])
    _, status, usage = os.wait4(running.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1000


def test_a_streamed_file_is_not_held_in_memory():
    planted("simulate spike --network 3,20,2500 --samples 60000 --amplitude 3 --out data.npy")
    run = "spike data.npy --method nonneg --iterations 1"
    assert peak_megabytes(f"{run} --stream-above 100") < peak_megabytes(run) - 200
    os.remove("data.npy")


def test_sgd_learns_from_a_streamed_sorted_table():
    rng = np.random.default_rng(2)
    x, direction = rng.standard_normal((150000, 10)), np.full(10, 0.1**0.5)
    table = np.c_[x, np.tanh(x @ direction)]
    table[7, 2] = np.nan
    np.save("table.npy", table[np.argsort(table[:, -1])])
    report = planted("index table.npy --target y --link tanh --method sgd --stream-above 1")
    assert cosine(report["direction"], direction) > 0.9999
    assert (report["rows"], report["rows_dropped"]) == (149999, 1)
