"""Priors and models pickle through memory, and release 0.1's pickles still open."""

import pickle
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import planted
import pytest
from helpers import DATA

PRIORS = ["mixture_v1.safetensors", "network_v1.safetensors", "onnx/upsample.dynamo.onnx"]
TABLE = pd.read_csv(DATA / "model_v1_table.csv")


@pytest.fixture
def no_temporary_files(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "absent")


def assert_same(prior, path):
    loaded = planted.Prior.load(DATA / path)
    assert np.array_equal(prior.sample(), loaded.sample())
    assert prior.info["misfit"] == loaded.info["misfit"]


@pytest.mark.parametrize("path", PRIORS)
def test_a_prior_needs_no_files(path, no_temporary_files):
    assert_same(pickle.loads(pickle.dumps(planted.Prior.load(DATA / path))), path)


def test_a_regressor_needs_no_files(no_temporary_files):
    model = planted.SingleIndexRegressor.load(DATA / "model_v1.json")
    again = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(again.predict_interval(TABLE), model.predict_interval(TABLE))


def test_the_first_releases_pickles_open(no_temporary_files):
    *priors, model = pickle.loads((DATA / "priors_and_model_v1.pickle").read_bytes())
    for prior, path in zip(priors, PRIORS, strict=True):
        assert_same(prior, path)
    loaded = planted.SingleIndexRegressor.load(DATA / "model_v1.json")
    np.testing.assert_array_equal(model.predict(TABLE), loaded.predict(TABLE))


def test_an_unpickled_decoder_can_be_saved_as_onnx():
    pickle.loads(pickle.dumps(planted.Prior.load(DATA / PRIORS[-1]))).save("copy.onnx")
    assert_same(planted.Prior.load("copy.onnx"), PRIORS[-1])


def test_a_state_dict_in_npz_comes_back():
    np.savez("net.npz", **{"0.weight": np.ones((4, 2)), "0.bias": np.arange(4.0)})
    prior = planted.Prior.load("net.npz", ["tanh"])
    Path("net.npz").unlink()
    assert np.array_equal(pickle.loads(pickle.dumps(prior)).sample(), prior.sample())


def test_damage_is_a_value_error():
    stored = pickle.dumps(planted.Prior.load(DATA / PRIORS[0]))
    with pytest.raises(ValueError, match="'factors' is missing"):
        pickle.loads(stored.replace(b'"factors"', b'"fActors"'))
