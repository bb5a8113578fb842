"""Single-index regression as a scikit-learn estimator."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length

from . import _conventions
from ._calls import call, create_options
from ._index import IndexEstimator, as_series, named_target, numbered
from ._library import Handle, texts, view
from ._results import read_result
from ._tables import Model


class SingleIndexRegressor(RegressorMixin, IndexEstimator):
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
    with_covariance : bool, default False
        Also find the covariance of the linear effects and the direction, for `report_`.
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

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "SingleIndexRegressor":
        """Fit the model.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            An array's columns are called x1, x2, ... A frame may be of pandas, polars or Arrow.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            Precisions or sampling weights. A row still counts once towards the errors and folds.

        Returns
        -------
        self
        """
        self._fit(X, as_series(y), sample_weight)
        return self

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
        names = given or numbered(data.shape[1])
        stream, model, result = Handle("stream"), Model(), Handle("result")
        seed = _conventions.changed_options(self)["seed"]
        options = create_options("stream", {"link": self.link, "step": self.step, "seed": seed})
        call("stream_create", data.shape[1], options, stream.slot)
        if state is not None:
            _conventions.check_feature_count(self, data.shape[1])
            names = self.columns_
            call("stream_restore", stream, view(state))
        target = named_target(as_series(y), names)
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
            _conventions.remember_features(self, given, len(names), X)
        self._adopt(model, report)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """Give the expected response, or NaN for a row with a missing value.

        A level that the fit did not see is given the average effect, with a warning.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            A frame's columns are found by name.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._score_rows(X)["prediction"]
