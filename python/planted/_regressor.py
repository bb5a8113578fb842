"""Single-index regression as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from . import _conventions
from ._calls import call, create_options, run
from ._library import Handle, texts, view
from ._prior import FilePath, Prior, as_prior
from ._results import Result, read_result
from ._summary import Summary, summarise
from ._tables import Model, add_column, create_table


def _numbered(count: int) -> list[str]:
    return [f"x{j + 1}" for j in range(count)]


def _as_table(X: Any, **rules: Any) -> pd.DataFrame | NDArray[Any]:
    return X if isinstance(X, pd.DataFrame) else _conventions.as_floats(X, **rules)


def _as_target(y: Any, taken: list[str]) -> pd.Series:
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    target = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True), copy=False)
    if isinstance(target.name, str) and target.name in taken:
        raise ValueError(f"the target '{target.name}' is also a column of X")
    name = target.name if isinstance(target.name, str) else "y"
    while name in taken:
        name += "'"
    return pd.Series(target, name=name, copy=False)


class SingleIndexRegressor(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, RegressorMixin, BaseEstimator
):
    """Fit y = link(x . theta), finding the direction and the link together.

    A frame's text and categorical columns become factors. Rows with missing values are dropped.

    Parameters
    ----------
    link : str, optional
        A known link, such as "tanh" or "t^3-3*t"; by default a spline is fitted.
    method : {"auto", "sir", "save", "phd", "sgd"}, default "auto"
        Only "auto" gives a verdict and standard errors. "sgd" takes `link` exactly as given.
    family : {"auto", "gaussian", "binomial", "poisson", "gamma"}, default "auto"
        "auto" is binomial for a 0/1 or two-valued text target, whose chance is then predicted.
    missing : sequence, optional
        Further marks or codes that mean a missing value, such as ``[-999, "n.d."]``.
    screen : bool, default True
        Leave out rows with a cell that looks like a typing error.
    columns : sequence of str, optional
        Use only these columns, even if they look like identifiers.
    factors : sequence of str, optional
        Columns whose numbers are codes for levels.
    linear : sequence of str, optional
        Columns that act outside the index, such as treatments and confounders.
    weights, offset, groups : str, optional
        The columns of X that hold each row's weight, its offset and its cluster.
    monotone : bool, default False
        Let the link only rise, or only fall.
    shrinkage : {"auto", "none", "ridge", "selection"}, default "auto"
        Only a fit that is not shrunk has standard errors.
    indices : int or "auto", default 1
        The directions of a sum of ridge terms; "auto" adds one while held-out rows gain by it.
    input_transform : {"none", "auto"}, default "none"
        "auto" tries logarithms of skewed columns, and an additive term for each curved one.
    prior : Prior or path-like, optional
        What the direction should look like. Its signals have an entry for each column of the index.
    structure : {"none", "smooth"}, default "none"
        "smooth" expects neighbouring columns to have like weights.
    shape : sequence of int, optional
        The image that the index's columns form; by default the prior's, or a row.
    step : float, optional
        The step of SGD.
    random_state : int, RandomState or None, default 0
        An integer is the command line's ``--seed``.
    threads : int, optional
        All by default. Results do not depend on it.

    Attributes
    ----------
    columns_ : list of str
        The index's terms: the usable columns, with one for each further level of a factor.
    direction_, std_error_ : ndarray of shape (n_terms,)
        A unit vector in the columns' own units, and its standard errors, which are NaN if withheld.
    directions_ : ndarray of shape (n_indices, n_terms)
        All of the directions. The first is `direction_`.
    verdict_ : {"found", "linear_is_enough", "needs_more_indices", "no_signal"} or None
    p_value_, r2_ : float
    report_ : Result
        Everything that ``planted index`` reports.
    """

    _n_features_out = 1
    # An estimator that release 0.1 pickled lacks these parameters.
    factors: Sequence[str] | None = None
    linear: Sequence[str] | None = None
    weights: str | None = None
    offset: str | None = None
    groups: str | None = None
    monotone, shrinkage, input_transform, structure = False, "auto", "none", "none"
    indices: int | str = 1
    missing: Any = None
    prior: Prior | FilePath | None = None
    shape: Sequence[int] | None = None

    def __init__(
        self,
        link: str | None = None,
        *,
        method: str = "auto",
        family: str = "auto",
        screen: bool = True,
        missing: Any = None,
        columns: Sequence[str] | None = None,
        factors: Sequence[str] | None = None,
        linear: Sequence[str] | None = None,
        weights: str | None = None,
        offset: str | None = None,
        groups: str | None = None,
        monotone: bool = False,
        shrinkage: str = "auto",
        indices: int | str = 1,
        input_transform: str = "none",
        prior: Prior | FilePath | None = None,
        structure: str = "none",
        shape: Sequence[int] | None = None,
        step: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.link = link
        self.method = method
        self.family = family
        self.screen = screen
        self.missing = missing
        self.columns = columns
        self.factors = factors
        self.linear = linear
        self.weights = weights
        self.offset = offset
        self.groups = groups
        self.monotone = monotone
        self.shrinkage = shrinkage
        self.indices = indices
        self.input_transform = input_transform
        self.prior = prior
        self.structure = structure
        self.shape = shape
        self.step = step
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: ArrayLike) -> "SingleIndexRegressor":
        """Fit the model.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            An array's columns are called x1, x2, ...
        y : array-like of shape (n_samples,)

        Returns
        -------
        self
        """
        data, given = _as_table(X, ensure_min_samples=2), _conventions.column_names(X)
        names = given or _numbered(data.shape[1])
        target = _as_target(y, names)
        check_consistent_length(data, target)
        table, model = create_table(data, names), Model()
        add_column(table, target.name, target)
        changed = _conventions.changed_options(self, "prior")
        options = create_options("index", {"target": target.name, **changed})
        prior = as_prior(self.prior)
        report = run("index_fit_with_prior", table, prior, options=options, makes=model)
        _conventions.remember_features(self, given, len(names))
        return self._adopt(model, report)

    @available_if(lambda self: self.link is not None)
    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> "SingleIndexRegressor":
        """Take a step of spherical SGD on each row, with `link` exactly as given.

        How the rows are cut into batches does not matter. After `fit` or `load`, it starts afresh.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Numbers of about unit variance, in a random order.
        y : array-like of shape (n_samples,)

        Returns
        -------
        self
        """
        state = getattr(self, "report_", {}).get("state")
        if state is not None:
            X = _conventions.in_fitted_order(self, X)
        data, given = _conventions.as_floats(X), _conventions.column_names(X)
        names = given or _numbered(data.shape[1])
        stream, model, result = Handle("stream"), Model(), Handle("result")
        seed = _conventions.changed_options(self)["seed"]
        options = create_options("stream", {"link": self.link, "step": self.step, "seed": seed})
        call("stream_create", data.shape[1], options, stream.slot)
        if state is not None:
            _conventions.check_feature_count(self, data.shape[1])
            names = self.columns_
            call("stream_restore", stream, view(state))
        target = _as_target(y, names)
        check_consistent_length(data, target)
        batch = max(1, 10**7 // data.shape[1])  # Ctrl-C is heard between batches
        for first in range(0, len(data), batch):
            rows = slice(first, first + batch)
            call("stream_feed", stream, view(data[rows]), view(target.iloc[rows]))
        call("stream_result", stream, result.slot)
        call("stream_model", stream, texts([*names, target.name]), model.slot)
        report = read_result(result)
        report.update(method="sgd", link=self.link, target=target.name, columns=names)
        report["rows"] = report.pop("samples")
        if state is None:
            _conventions.remember_features(self, given, len(names))
        return self._adopt(model, report)

    def _adopt(self, model: Model, report: Result) -> "SingleIndexRegressor":
        self._model, self.report_ = model, report
        self.columns_: list[str] = report["columns"]
        self.direction_ = report["direction"]
        self.directions_ = report.get("directions", self.direction_[None])
        self.std_error_ = np.full_like(self.direction_, report.get("std_error", np.nan))
        self.verdict_ = report.get("verdict")
        self.p_value_, self.r2_ = report.get("p_value", np.nan), report.get("r2", np.nan)
        return self

    def _score_rows(self, X: ArrayLike, level: float | None = None) -> Result:
        check_is_fitted(self)
        data, names = _as_table(X), _conventions.column_names(X)
        fitted_names = list(getattr(self, "feature_names_in_", []))
        if not names or (hasattr(self, "n_features_in_") and not fitted_names):
            _conventions.check_feature_count(self, data.shape[1])
            names = fitted_names or _numbered(data.shape[1])
        options = create_options("predict", {"level": level, "missing": self.missing})
        return run("predict", self._model, create_table(data, names), options=options)

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """Give the expected response, or NaN for a row with a missing value or an unseen level.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            A frame's columns are found by name.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._score_rows(X)["prediction"]

    def predict_interval(self, X: ArrayLike, level: float = 0.95) -> NDArray[np.float64]:
        """Give an interval for a new response, or for a 0/1 target, for its chance.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
        level : float, default 0.95

        Returns
        -------
        ndarray of shape (n_samples, 2)
        """
        rows = self._score_rows(X, level)
        return np.column_stack([rows["lower"], rows["upper"]])

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """Give the first index x . theta, which is in standard deviations unless SGD found it.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, 1)
        """
        return self._score_rows(X)["index"][:, None]

    def summary(self) -> Summary:
        """Describe the fit.

        Returns
        -------
        Summary
            Prints as a report; its `coefficients` are a DataFrame, as are its `linear` terms
            and a sum's `terms`.
        """
        check_is_fitted(self, "report_", msg="only a model that was fitted here has a summary")
        return summarise(self.report_)

    def plot(self, axes: Sequence[Any] | None = None) -> NDArray[np.object_]:
        """Draw the link over the data, the effects, and the residuals or the calibration.

        Parameters
        ----------
        axes : sequence of matplotlib.axes.Axes, optional
            Three for a single index. A sum has two, and one for each field, term and transform.

        Returns
        -------
        ndarray of matplotlib.axes.Axes
        """
        from . import _fit_plots

        summary = self.summary()
        if "curve" not in self.report_:
            raise ValueError("partial_fit keeps no rows to draw")
        return _fit_plots.plot_fit(self.report_, summary.finding, axes)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `load` or ``planted predict``."""
        check_is_fitted(self)
        self._model.write(path)

    @classmethod
    def load(cls, path: FilePath) -> "SingleIndexRegressor":
        """Read a model from `save` or ``planted index --out``, to predict and transform with."""
        estimator = cls()
        estimator._model = Model()
        estimator._model.read(path)
        return estimator

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _more_tags(self) -> dict[str, bool]:
        """The same, before scikit-learn 1.6."""
        return {"allow_nan": True}
