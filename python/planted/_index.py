"""What the single-index regressor and classifier share."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from . import _conventions
from ._calls import create_options, run
from ._frames import as_pandas
from ._library import unmasked
from ._prior import FilePath, Prior, as_prior
from ._results import Result
from ._summary import Summary, summarise
from ._tables import Model, add_column, create_table

Estimator = TypeVar("Estimator", bound="IndexEstimator")


def numbered(count: int) -> list[str]:
    return [f"x{j + 1}" for j in range(count)]


def _as_table(X: Any, **rules: Any) -> pd.DataFrame | NDArray[Any]:
    X = as_pandas(X)
    return X if isinstance(X, pd.DataFrame) else _conventions.as_floats(X, **rules)


def _free_name(name: str, taken: list[str]) -> str:
    while name in taken:
        name += "'"
    return name


def _as_weights(weights: Any, rows: int) -> pd.Series:
    weights = unmasked(weights).astype(float)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows")
    if not weights.any():
        raise ValueError("every sample_weight is zero")
    return pd.Series(np.full(rows, weights))


def as_series(y: Any) -> pd.Series:
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    y = as_pandas(y)
    if isinstance(y, pd.Series | pd.Categorical):
        return pd.Series(y, copy=False)
    return pd.Series(column_or_1d(unmasked(y), warn=True), copy=False)


def named_target(y: pd.Series, taken: list[str]) -> pd.Series:
    if isinstance(y.name, str) and y.name in taken:
        raise ValueError(f"the target '{y.name}' is also a column of X")
    return pd.Series(
        y, name=y.name if isinstance(y.name, str) else _free_name("y", taken), copy=False
    )


class IndexEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The parameters are described under `SingleIndexRegressor`."""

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
    with_covariance = False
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
        with_covariance: bool = False,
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
        self.with_covariance = with_covariance
        self.random_state = random_state
        self.threads = threads

    def _fit(
        self, X: ArrayLike, y: pd.Series, sample_weight: ArrayLike | None, **settings: Any
    ) -> None:
        data, given = _as_table(X, ensure_min_samples=2), _conventions.column_names(X)
        names = given or numbered(data.shape[1])
        target = named_target(y, names)
        check_consistent_length(data, target)
        table, model = create_table(data, names), Model()
        add_column(table, target.name, target)
        settings |= _conventions.changed_options(self, "prior")
        if sample_weight is not None:
            if self.weights is not None:
                raise ValueError("give sample_weight or the parameter weights, not both")
            settings["weights"] = _free_name("sample_weight", [*names, target.name])
            add_column(table, settings["weights"], _as_weights(sample_weight, len(data)))
        options = create_options("index", {"target": target.name, **settings})
        report = run(
            "index_fit_with_prior", table, as_prior(self.prior), options=options, makes=model
        )
        _conventions.remember_features(self, given, len(names), X)
        self._adopt(model, report)

    def _adopt(self, model: Model, report: Result) -> None:
        self._model, self.report_ = model, report
        self.columns_: list[str] = report["columns"]
        self.direction_ = report["direction"]
        self.directions_ = report.get("directions", self.direction_[None])
        self.std_error_ = np.full_like(self.direction_, report.get("std_error", np.nan))
        self.verdict_ = report.get("verdict")
        self.p_value_, self.r2_ = report.get("p_value", np.nan), report.get("r2", np.nan)

    def _score_rows(self, X: ArrayLike, level: float | None = None) -> Result:
        check_is_fitted(self)
        if not _conventions.column_names(X):
            X = _conventions.in_fitted_order(self, X)
        data, names = _as_table(X), _conventions.column_names(X)
        fitted_names = list(getattr(self, "feature_names_in_", []))
        if not names or (hasattr(self, "n_features_in_") and not fitted_names):
            _conventions.check_feature_count(self, data.shape[1])
            names = fitted_names or numbered(data.shape[1])
        options = create_options(
            "predict", {"level": level, "missing": self.missing, "average_unseen": True}
        )
        return run("predict", self._model, create_table(data, names), options=options)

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

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Name the column that `transform` gives."""
        check_is_fitted(self)
        return super().get_feature_names_out(input_features)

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
    def load(cls: type[Estimator], path: FilePath) -> Estimator:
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

    def _more_tags(self) -> dict[str, Any]:
        """The same, before scikit-learn 1.6."""
        return {"allow_nan": True}
