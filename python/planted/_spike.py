"""Spike recovery as a scikit-learn transformer."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _conventions
from ._calls import create_options, run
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
    noise : float, optional
        The noise level; estimated by default.
    center : bool, default True
        Subtract each column's mean.
    column_noise : {"auto", "even", "uneven"}, default "auto"
        Whether the columns differ in noise.
    step, iterations, starts, misfit, sparsity : optional
        Settings of single methods, as the flags of the same names.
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
    verdict_ : {"found", "no_signal", "prior_mismatch"} or None
        Read this first: a prior turns even pure noise into a convincing signal.
    p_value_, predicted_cosine_, amplitude_, noise_ : float
        NaN where the method gives none.
    mean_ : ndarray of shape (n_features,)
    report_ : Result
        Everything that ``planted spike`` reports.
    """

    _n_features_out = 1

    def __init__(
        self,
        prior: Prior | FilePath | None = None,
        *,
        model: str = "wishart",
        method: str = "auto",
        noise: float | None = None,
        center: bool = True,
        column_noise: str = "auto",
        step: float | None = None,
        iterations: int | None = None,
        starts: int | None = None,
        misfit: float | None = None,
        sparsity: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.prior = prior
        self.model = model
        self.method = method
        self.noise = noise
        self.center = center
        self.column_noise = column_noise
        self.step = step
        self.iterations = iterations
        self.starts = starts
        self.misfit = misfit
        self.sparsity = sparsity
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None) -> "SpikeRecovery":
        """Recover the spike.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            Axes after the first are flattened.
        y : ignored

        Returns
        -------
        self
        """
        data = _conventions.as_floats(X, allow_nd=True, ensure_min_samples=2, ensure_min_features=2)
        prior = as_prior(self.prior)
        options = create_options("spike", _conventions.changed_options(self, "prior"))
        report = self.report_ = run("spike_recover", view(data), prior, options=options)
        estimate = report["estimate"]
        _conventions.remember_features(self, _conventions.column_names(X), len(estimate))
        self.estimate_ = estimate.reshape(
            prior.shape if prior and data.ndim == 2 else data.shape[1:]
        )
        self.components_ = estimate[None] / report["amplitude"]
        self.mean_ = report.get("column_means", np.zeros_like(estimate))
        self.amplitude_, self.noise_ = report["amplitude"], report["noise"]
        self.verdict_ = report.get("verdict")
        self.p_value_ = report.get("p_value", np.nan)
        self.predicted_cosine_ = report.get("predicted_cosine", np.nan)
        return self

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """Score each sample along the spike.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)

        Returns
        -------
        ndarray of shape (n_samples, 1)
        """
        check_is_fitted(self)
        ordered = _conventions.in_fitted_order(self, X)
        data = _conventions.as_floats(ordered, finite=True, allow_nd=True)
        _conventions.check_feature_count(self, data[0].size)
        # Unlike a product of mixed types, this makes no float64 copy of the data.
        scores = np.einsum("ij,kj->ik", data.reshape(len(data), -1), self.components_)
        return scores - self.mean_ @ self.components_.T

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

    def __sklearn_is_fitted__(self) -> bool:
        return "components_" in vars(self)
