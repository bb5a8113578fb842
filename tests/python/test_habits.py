"""What scikit-learn's users do without thinking."""

import numpy as np
import pandas as pd
import planted
import pytest
from planted._calls import create_options
from planted._library import library
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

pytestmark = pytest.mark.filterwarnings("ignore::planted.PlantedWarning")
RNG = np.random.default_rng(0)
X = RNG.standard_normal((500, 3))
Y = X @ [1, -2, 0.5] + RNG.standard_normal(500)
LABELS = np.where(Y > 0, "well", "ill")


def test_a_classifier_with_a_straight_link_is_logistic_regression():
    model = planted.SingleIndexClassifier("linear", shrinkage="none").fit(X, LABELS)
    peer = LogisticRegression(C=1e9, tol=1e-9).fit(X, LABELS)
    assert model.classes_.tolist() == ["ill", "well"]
    assert model.decision_function(X) == pytest.approx(peer.decision_function(X), abs=0.01)
    assert model.predict_proba(X) == pytest.approx(peer.predict_proba(X), abs=0.001)
    model.save("model.json")
    assert (
        planted.SingleIndexClassifier.load("model.json").predict(X).tolist()
        == (model.predict(X) == "well").tolist()
    )


def test_a_classifier_finds_a_band_that_no_line_separates():
    scores = cross_val_score(planted.SingleIndexClassifier(), X, abs(Y) < 1.5, scoring="roc_auc")
    assert scores.min() > 0.8


def test_sample_weights_give_weighted_least_squares():
    weights = RNG.integers(0, 5, 500)
    model = planted.SingleIndexRegressor("linear", shrinkage="none").fit(X, Y, weights)
    assert model.predict(X) == pytest.approx(
        LinearRegression().fit(X, Y, weights).predict(X), abs=1e-3
    )


def test_the_covariance_holds_the_squared_errors():
    model = planted.SingleIndexRegressor(linear=["x3"], with_covariance=True).fit(X * [1, 9, 2], Y)
    report = model.report_
    assert np.diag(report.covariance) ** 0.5 == pytest.approx(
        [*report.linear_std_error, *report.std_error]
    )
    assert report.covariance[:, 1:] @ model.direction_ == pytest.approx(0, abs=1e-12)


def test_it_stands_for_pca_in_a_pipeline():
    strengths = RNG.standard_normal((300, 2)) * [3, 2]
    data = pd.DataFrame(strengths @ RNG.standard_normal((2, 40)) + RNG.standard_normal((300, 40)))
    ours, theirs = (
        make_pipeline(step(n_components=2), LinearRegression())
        for step in (planted.SpikeRecovery, PCA)
    )
    assert cross_val_score(ours, data, strengths[:, 0]) == pytest.approx(
        cross_val_score(theirs, data, strengths[:, 0]), abs=0.01
    )
    scores = (
        planted.SpikeRecovery(n_components=2).set_output(transform="pandas").fit_transform(data)
    )
    assert list(scores) == ["spikerecovery0", "spikerecovery1"]


@pytest.mark.parametrize(
    "estimator",
    [planted.SingleIndexRegressor, planted.SingleIndexClassifier, planted.SpikeRecovery],
)
def test_nothing_works_before_a_fit(estimator):
    with_rows = (
        "predict predict_proba decision_function predict_interval "
        "transform inverse_transform denoise"
    )
    calls = (
        dict.fromkeys(with_rows.split(), (X,))
        | dict.fromkeys(["plot", "summary", "get_feature_names_out"], ())
        | {"save": ("file",)}
    )
    for name in calls.keys() & set(dir(estimator)):
        with pytest.raises(NotFittedError):
            getattr(estimator(), name)(*calls[name])


def test_masks_are_missing_values():
    hidden = np.arange(500) % 7 == 0
    y = np.ma.masked_array(np.where(hidden, 50, Y), hidden)
    assert planted.SingleIndexRegressor().fit(X, y).report_.rows_dropped == hidden.sum()
    labels = np.ma.masked_array(LABELS, hidden)
    assert planted.SingleIndexClassifier().fit(X, labels).report_.rows_dropped == hidden.sum()
    with pytest.raises(ValueError, match="NaN"):
        planted.Prior.fit(np.ma.masked_greater(X, 2))


def test_integer_labels_are_matched_by_name():
    frame = pd.DataFrame(X, columns=[400, 410, 420])
    for fitted in (
        planted.SingleIndexRegressor().fit(frame, Y),
        planted.SpikeRecovery().fit(frame),
    ):
        np.testing.assert_array_equal(
            fitted.transform(frame[[420, 400, 410]]), fitted.transform(frame)
        )


def test_a_categorical_keeps_its_order():
    dose = pd.Categorical(
        RNG.choice(["none", "low", "high"], 500), ["unused", "none", "low", "high"]
    )
    model = planted.SingleIndexRegressor().fit(pd.DataFrame({"a": X[:, 0], "dose": dose}), Y)
    assert model.columns_ == ["a", "dose=low", "dose=high"]


def test_an_unseen_level_is_given_the_average_effect():
    frame = pd.DataFrame(
        {"a": X[:, 0], "site": ["rare", *np.where(X[1:, 1] > 0, "north", "south")]}
    )
    assert np.isfinite(cross_val_score(planted.SingleIndexRegressor(), frame, Y)).all()
    model = planted.SingleIndexRegressor("linear").fit(frame[1:], Y[1:])
    assert model.predict(frame[1:].assign(site="rare")).mean() == pytest.approx(
        Y[1:].mean(), abs=1e-3
    )
    assert np.isnan(model.predict_interval(frame[:2])).tolist() == [[True, True], [False, False]]


def test_a_limit_on_threads_reaches_the_job():
    read = library.planted_options_get
    read.restype, read.argtypes = (
        library.planted_result_text.restype,
        library.planted_result_text.argtypes,
    )
    for limit in (1, 2):
        with threadpool_limits(limit):
            assert int(read(create_options("spike", {}), b"threads")) == min(
                limit, library.planted_default_threads()
            )
    with threadpool_limits(1):
        assert library.planted_default_threads() == 1


def test_a_poisson_plot_keeps_to_the_counts():
    counts = RNG.poisson(np.exp(X[:, 0]))
    model = planted.SingleIndexRegressor(family="poisson").fit(X, counts)
    model.report_["curve"][1, -1] = model.report_["calibration"][0, -1] = 1e15
    link, _, calibration = model.plot()
    assert (
        max(*link.get_ylim(), *calibration.get_xlim(), *calibration.get_ylim()) < 3 * counts.max()
    )
