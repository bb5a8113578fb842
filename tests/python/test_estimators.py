"""The two estimators, as scikit-learn's users meet them."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import planted
import pytest
from helpers import DATA, DECODER, ROOT, cosine, garments, wishart
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks


@pytest.mark.filterwarnings("ignore::planted.PlantedWarning")
@parametrize_with_checks(
    [
        planted.SingleIndexRegressor(),
        planted.SingleIndexClassifier(),
        planted.SpikeRecovery(),
        planted.SpikeRecovery(n_components=2),
    ]
)
def test_scikit_learns_checks(estimator, check):
    if "check_sample_weight_equivalence" in repr(check):
        pytest.skip("a weight is a precision, not a count of copies: see docs/python.md")
    check(estimator)


def table(rows=400):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((rows, 2)), columns=["dose ($)", "\u00e2ge"])
    frame["site"] = rng.choice(["north", "south"], rows)
    frame["visits"] = pd.array(rng.integers(0, 3, rows), "Int64")
    index = frame["dose ($)"] - frame["\u00e2ge"] + (frame["site"] == "south")
    return frame, (np.tanh(index) + 0.02 * rng.standard_normal(rows)).rename("outcome")


@pytest.mark.filterwarnings("ignore:1 of the rows get no prediction")
def test_a_frame_brings_names_factors_and_missing_values():
    frame, y = table()
    frame.loc[3, "visits"] = pd.NA
    with pytest.warns(planted.PlantedWarning, match="1 of 400 rows") as caught:
        model = planted.SingleIndexRegressor().fit(frame, y)
    assert caught[0].filename == __file__
    assert model.columns_ == ["dose ($)", "\u00e2ge", "site=south", "visits"]
    assert cosine(model.direction_, [1, -1, 1, 0]) > 0.999
    shuffled = model.predict(frame[frame.columns[::-1]])
    np.testing.assert_array_equal(shuffled, model.predict(frame))
    assert np.isnan(shuffled).nonzero()[0].tolist() == [3]
    lower, upper = model.predict_interval(frame, 0.8).T
    assert np.mean((lower < y) & (y < upper)) == pytest.approx(0.8, abs=0.06)
    assert model.summary().coefficients["std_error"].tolist() == model.std_error_.tolist()
    assert "Found a direction that explains outcome" in repr(model.summary())
    assert [ax.get_title() for ax in model.plot()] == ["Link", "Effects", "Residuals"]


@pytest.mark.filterwarnings("ignore::planted.PlantedWarning")
def test_a_grid_search_in_several_processes_prefers_the_right_method():
    drawn = planted.simulate("index", link="t^2", dim=5, samples=300, label_noise=0.1)
    pipeline = make_pipeline(StandardScaler(), planted.SingleIndexRegressor())
    search = GridSearchCV(pipeline, {"singleindexregressor__method": ["sir", "auto"]}, n_jobs=2)
    assert search.fit(drawn.X, drawn.y).best_index_ == 1 and search.best_score_ > 0.95


def test_partial_fit_does_not_mind_batches_or_pickling():
    drawn = planted.simulate("index", link="tanh", dim=8, samples=6000)
    whole = planted.SingleIndexRegressor("tanh").partial_fit(drawn.X, drawn.y)
    cut = clone(whole)
    for rows in np.split(np.arange(6000), [1, 700]):
        cut = pickle.loads(pickle.dumps(cut.partial_fit(drawn.X[rows], drawn.y[rows])))
    assert cut.direction_.tolist() == whole.direction_.tolist()
    assert cut.predict(drawn.X) == pytest.approx(np.tanh(drawn.X @ drawn.truth), abs=0.01)
    assert not hasattr(planted.SingleIndexRegressor(), "partial_fit")


@pytest.mark.parametrize("path", ["mixture_v1.safetensors", "onnx/dcgan.dynamo.onnx"])
def test_a_spike_recovery_pickles_with_its_prior(path):
    prior = planted.Prior.load(DATA / path)
    drawn = planted.simulate("spike", prior=prior, amplitude=2)
    first = planted.SpikeRecovery(prior).fit(drawn.data)
    again = clone(pickle.loads(pickle.dumps(first))).fit(drawn.data)
    assert np.array_equal(first.components_, again.components_) and first.verdict_ == "found"
    centred = (drawn.data - drawn.data.mean(axis=0, dtype=float)).reshape(200, -1)
    assert again.transform(drawn.data) == pytest.approx(centred @ first.components_.T, abs=1e-5)


def test_noise_is_not_drawn_as_a_finding():
    noise = np.random.default_rng(0).standard_normal((100, 28, 28))
    with pytest.warns(planted.PlantedWarning, match="pure noise"):
        recovery = planted.SpikeRecovery(DECODER).fit(noise)
    assert recovery.verdict_ == "no_signal" and recovery.estimate_.shape == (28, 28)
    assert recovery.plot().get_title().startswith("No signal")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_arrays_are_not_copied(dtype, order):
    data = np.array(wishart(np.random.default_rng(0), 3 * garments()[0], 4000), dtype, order=order)
    narrow = np.array(data.reshape(-1, 98), order=order)
    y = np.tanh(narrow[:, 0])
    tracemalloc.start()
    planted.SpikeRecovery().fit(data).transform(data)
    planted.SingleIndexRegressor(method="sir").fit(narrow, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.nbytes / 4


@pytest.mark.filterwarnings("ignore::planted.PlantedWarning")
def test_a_pickle_holds_the_model_in_its_versioned_format():
    frame = pd.read_csv(ROOT / "examples/data/airquality_raw.csv")
    model = planted.SingleIndexRegressor().fit(frame[["Wind", "Temp"]], frame["Ozone"])
    assert b'"format": "planted index model"' in pickle.dumps(model)
