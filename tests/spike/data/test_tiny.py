"""Tiny and nearly empty data get a sane report or a reason, under every noise model."""

import itertools
import json

import numpy as np
import pytest
from helpers import execute


def tiny_data():
    rng = np.random.default_rng(0)
    for shape in [(1, 3), (3, 1), *itertools.product([2, 3], repeat=2), (2, 40), (3, 40), (40, 2)]:
        yield rng.standard_normal(shape)
    for rows in (0, 1, 2, 3):
        yield np.where(np.arange(12)[:, None] < rows, rng.standard_normal((12, 6)), np.nan)
    for kept in (np.eye(6), np.eye(6) + np.eye(6)[::-1], np.kron(np.eye(2), np.ones((3, 3)))):
        yield np.where(kept, rng.standard_normal((6, 6)), np.nan)
    yield np.outer(rng.standard_normal(12), rng.standard_normal(6))


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--noise-model stationary",
        "--row-noise uneven --column-noise uneven",
        "--strength steady",
        "--strength steady --noise-model stationary",
        "--background blank.npy",
        "--background blank.npy --noise-model stationary",
        "--background blank.npy --strength steady",
    ],
)
def test_a_report_or_a_reason(flags):
    rng, answered = np.random.default_rng(1), 0
    for data in tiny_data():
        np.save("data.npy", data)
        np.save("blank.npy", data * rng.standard_normal(data.shape))
        done = execute("spike data.npy --out out.npy --threads 1 --json", flags)
        if done.returncode != 0:
            assert done.returncode == 1 and "Sanitizer" not in done.stderr, (data, done.stderr)
            assert done.stderr.startswith("planted spike: "), data
            continue
        report, answered = json.loads(done.stdout), answered + 1
        assert np.isfinite(np.load("out.npy")).all(), data
        assert all(report[key] is not None for key in ("amplitude", "noise")), data
        assert 0 <= report["predicted_cosine"] <= 1, data
        assert report["verdict"] == "undecided" or 0 <= report["p_value"] <= 1, data
    assert answered >= 8
