"""Spike recovery as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _conventions
from ._calls import create_options, run, set_input
from ._library import view
from ._prior import FilePath, Prior, as_prior

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SpikeRecovery(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Recover a rank-one signal from noisy samples, and test whether there is one.

    Parameters
    ----------
    prior : Prior or path-like, optional
        What the spike should look like. Without one, this is PCA with a test.
    model : {"wishart", "wigner"}, default "wishart"
        Whether X holds samples in its rows, or is one symmetric matrix.
    method : str, default "auto"
        "auto" takes the best for the prior, and alone gives a p-value and a verdict. The others
        are "amp", "map", "mm", "lbfgs", "descent", "pca", "lamp", "power", "nonneg", "sparse" and
        "mean".
    strength : {"varying", "steady"}, default "varying"
        Whether each sample holds the signal at a random strength, or all hold it alike, as with
        an evoked response.
    noise : float, optional
        The noise level; estimated by default.
    center : bool, default True
        Subtract each column's mean.
    noise_model : {"auto", "white", "stationary", "factors"}, default "auto"
        How the noise is correlated: not at all, between neighbours, or by factors that a
        background shows.
    row_noise, column_noise : {"auto", "even", "uneven"}, default "auto"
        Whether the rows, or the columns, differ in noise.
    keep_outliers : bool, default False
        Keep wild cells, and rows of one value throughout.
    shape : tuple of int, optional
        The shape of one sample, if neither X nor the prior shows it.
    step, iterations, starts, misfit, sparsity : optional
        Settings of single methods, as the flags of the same names.
    compare, with_pca : bool, default False
        Also run every other method that applies, or plain PCA alone, for `report_`.
    random_state : int, RandomState or None, default 0
        An integer is the command line's ``--seed``.
    threads : int, optional
        All by default. Results do not depend on it.

    Attributes
    ----------
    components_ : ndarray of shape (1, n_features)
        The spike's unit direction.
    estimate_ : ndarray
        The spike with its amplitude, in the shape of one signal.
    verdict_ : {"found", "no_signal", "prior_mismatch", "undecided"} or None
        Read this first: a prior turns even pure noise into a convincing signal.
    p_value_, predicted_cosine_, amplitude_, noise_ : float
        NaN where the method or the noise allows none.
    noise_model_ : str
        The model that was fitted.
    mean_ : ndarray of shape (n_features,)
        What `transform` takes for a sample without the signal.
    report_ : Result
        Everything that ``planted spike`` reports.
    """

    _n_features_out = 1
    # Pickles of release 0.1 lack these.
    strength = "varying"
    noise_model = row_noise = "auto"
    keep_outliers = compare = with_pca = False
    shape: Sequence[int] | None = None

    def __init__(
        self,
        prior: Prior | FilePath | None = None,
        *,
        model: str = "wishart",
        method: str = "auto",
        strength: str = "varying",
        noise: float | None = None,
        center: bool = True,
        noise_model: str = "auto",
        row_noise: str = "auto",
        column_noise: str = "auto",
        keep_outliers: bool = False,
        shape: Sequence[int] | None = None,
        step: float | None = None,
        iterations: int | None = None,
        starts: int | None = None,
        misfit: float | None = None,
        sparsity: int | None = None,
        compare: bool = False,
        with_pca: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.prior = prior
        self.model = model
        self.method = method
        self.strength = strength
        self.noise = noise
        self.center = center
        self.noise_model = noise_model
        self.row_noise = row_noise
        self.column_noise = column_noise
        self.keep_outliers = keep_outliers
        self.shape = shape
        self.step = step
        self.iterations = iterations
        self.starts = starts
        self.misfit = misfit
        self.sparsity = sparsity
        self.compare = compare
        self.with_pca = with_pca
        self.random_state = random_state
        self.threads = threads

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        background: ArrayLike | None = None,
        truth: ArrayLike | None = None,
    ) -> "SpikeRecovery":
        """Recover the spike.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            NaN and masked cells are missing.
        y : ignored
        background : array-like of shape (n_background, ...), optional
            Rows of the noise alone. They teach the noise, and give an exact test.
        truth : array-like, optional
            The true spike. `report_` then scores the estimates against it.

        Returns
        -------
        self
        """
        data = _conventions.as_floats(X, allow_nd=True, ensure_min_samples=2, ensure_min_features=2)
        prior, options = as_prior(self.prior), _conventions.changed_options(self, "prior")
        if self.shape is not None:
            shape = tuple(np.atleast_1d(self.shape))
        else:
            shape = prior.shape if prior and data.ndim == 2 else data.shape[1:]
        if data.ndim > 2:
            options["shape"] = shape
        _conventions.remember_features(self, _conventions.column_names(X), data[0].size)
        settings = create_options("spike", options)
        if background is not None:
            set_input(settings, "background", self._as_samples(background))
        if truth is not None:
            set_input(settings, "truth", np.ravel(truth))
        report = run("spike_recover", view(data), prior, options=settings)
        self.report_, estimate = report, report["estimate"]
        self.estimate_ = estimate.reshape(shape)
        self.components_ = estimate[None] / report["amplitude"]
        means = "background_means" if self.strength == "steady" else "column_means"
        self.mean_ = report.get(means, np.zeros_like(estimate))
        self.noise_model_ = report["noise_model"]
        self.amplitude_, self.noise_ = report["amplitude"], report["noise"]
        self.verdict_ = report.get("verdict")
        self.p_value_ = report.get("p_value", np.nan)
        self.predicted_cosine_ = report.get("predicted_cosine", np.nan)
        return self

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """Score each sample along the spike, by least squares under the fitted noise.

        A sample with missing cells is scored on the others.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)

        Returns
        -------
        ndarray of shape (n_samples, 1)
        """
        check_is_fitted(self)
        data = self._as_samples(X)
        direction = self.components_[0]
        weights = self.report_.get("score_weights", direction)
        # Unlike a product of mixed types, this makes no float64 copy of the data.
        scores = np.einsum("ij,j->i", data, weights) - self.mean_ @ weights
        for row in np.flatnonzero(~np.isfinite(scores)):
            if np.isinf(data[row]).any():
                raise ValueError(f"row {row + 1} of X holds infinity")
            seen = ~np.isnan(data[row])
            reach = weights[seen] @ direction[seen]
            along = (data[row, seen] - self.mean_[seen]) @ weights[seen]
            scores[row] = along / reach if reach > 0 else np.nan
        return scores[:, None]

    def _as_samples(self, X: ArrayLike) -> NDArray[Any]:
        data = _conventions.as_floats(_conventions.in_fitted_order(self, X), allow_nd=True)
        _conventions.check_feature_count(self, data[0].size)
        return data.reshape(len(data), -1)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the estimate: as an image if it has that shape, and faintly if it is no finding.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional

        Returns
        -------
        matplotlib.axes.Axes
        """
        from . import _plots

        check_is_fitted(self)
        return _plots.plot_spike(self.estimate_, self.report_, ax)

    def _more_tags(self) -> dict[str, bool]:
        return {"allow_nan": True}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "components_" in vars(self)
