"""Spike recovery as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _conventions
from ._calls import create_options, run, set_input
from ._library import unmasked, view
from ._prior import FilePath, Prior, as_prior
from ._recovery import Recovery
from ._results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SpikeRecovery(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Recover low-rank signals from noisy samples, test for them, and denoise the samples.

    Parameters
    ----------
    prior : Prior or path-like, optional
        What a spike should look like. Without one, a prior is learned from X.
    n_components : int or "auto", default 1
        How many spikes to find. "auto" keeps those with p < 0.05, which may be none.
    structure : str, default "auto"
        Without a prior, the kind to learn: "smooth", "peaked", "periodic", "sparse", "nonneg" or
        "clustered". "auto" weighs all by their evidence, and "none" is PCA.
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
    with_spectrum : bool, default False
        Also find the next ten eigenvalues, for `report_`.
    random_state : int, RandomState or None, default 0
        An integer is the command line's ``--seed``.
    threads : int, optional
        All by default. Results do not depend on it.

    Attributes
    ----------
    n_components_ : int
    components_ : ndarray of shape (n_components_, n_features)
        The spikes' unit directions, from the strongest on. They need not be orthogonal.
    estimates_ : ndarray of shape (n_components_, ...)
        The spikes with their amplitudes, each in the shape of one signal.
    amplitudes_, p_values_, predicted_cosines_ : ndarray of shape (n_components_,)
        NaN where the method or the noise allows none.
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components_,)
        Each spike's variance, and its share of the whole. Unlike PCA's, they hold no noise.
    structure_ : str or None
        The kind of prior that the first component chose, if one was learned.
    estimate_ : ndarray
        The first spike with its amplitude, in the shape of one signal.
    verdict_ : {"found", "no_signal", "prior_mismatch", "undecided"} or None
        Read this first: a prior turns even pure noise into a convincing signal.
    p_value_, predicted_cosine_, amplitude_, noise_ : float
        The first three are the first spike's.
    noise_model_ : str
        The model that was fitted.
    mean_ : ndarray of shape (n_features,)
        What `transform` takes for a sample without the signal.
    report_ : Result
        Everything that ``planted spike`` reports.
    """

    # Pickles of release 0.1 lack these.
    n_components: int | str = 1
    structure = "auto"
    _recovery: Recovery | None = None
    _truths: NDArray[np.float64] | None = None
    strength = "varying"
    noise_model = row_noise = "auto"
    keep_outliers = compare = with_pca = with_spectrum = False
    shape: Sequence[int] | None = None

    def __init__(
        self,
        prior: Prior | FilePath | None = None,
        *,
        n_components: int | str = 1,
        structure: str = "auto",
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
        with_spectrum: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.prior = prior
        self.n_components = n_components
        self.structure = structure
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
        self.with_spectrum = with_spectrum
        self.random_state = random_state
        self.threads = threads

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        background: ArrayLike | None = None,
        truth: ArrayLike | None = None,
    ) -> "SpikeRecovery":
        """Recover the spikes.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            NaN and masked cells are missing.
        y : ignored
        background : array-like of shape (n_background, ...), optional
            Rows of the noise alone. They teach the noise, and give an exact test.
        truth : array-like, optional
            The true spike, or a row for each. `report_` then scores the estimates against it.

        Returns
        -------
        self
        """
        self._fit(X, background, truth)
        return self

    def fit_denoise(self, X: ArrayLike, background: ArrayLike | None = None) -> Any:
        """Recover the spikes, and return the posterior mean of the clean samples.

        This beats `fit` followed by `denoise`, because it allows for the noise that these very
        samples have lent to the components.

        Parameters
        ----------
        X, background : array-like
            As for `fit`.

        Returns
        -------
        ndarray or DataFrame of the shape of X
            It has no missing cells, and is float32 if X is.
        """
        self._fit(X, background, None, with_denoised=True)
        return self._like(X, self.report_.pop("denoised"))

    def _fit(
        self, X: ArrayLike, background: ArrayLike | None, truth: ArrayLike | None, **wanted: bool
    ) -> None:
        data = _conventions.as_floats(X, allow_nd=True, ensure_min_samples=2, ensure_min_features=2)
        prior, names = as_prior(self.prior), _conventions.column_names(X)
        options = _conventions.changed_options(self, "prior")
        options["components"] = options.pop("n_components", None)
        if self.shape is not None:
            shape = tuple(np.atleast_1d(self.shape))
        else:
            shape = prior.shape if prior and data.ndim == 2 else data.shape[1:]
        if data.ndim > 2:
            options["shape"] = shape
        _conventions.remember_features(self, names, data[0].size, X)
        settings = create_options("spike", options | wanted)
        if background is not None:
            set_input(settings, "background", self._as_samples(background))
        if truth is not None:
            whole = np.size(truth) % data[0].size == 0
            set_input(
                settings, "truth", np.reshape(unmasked(truth), (-1, data[0].size) if whole else -1)
            )
        recovery = None if self.model == "wigner" else Recovery()
        job = "spike_fit" if recovery else "spike_recover"
        report = run(job, view(data), prior, options=settings, makes=recovery)
        if recovery and names:
            recovery.set_names(names)
        self._recovery = recovery
        self._truths = None if truth is None else np.array(truth, float).reshape(-1, data[0].size)
        self._take_components(report, shape)
        self._take_report(report)

    def _take_components(self, source: Result, shape: Sequence[int]) -> None:
        estimates, self.amplitudes_ = source["estimates"], source["amplitudes"]
        self.n_components_ = len(estimates)
        self.estimates_ = estimates.reshape(len(estimates), *shape)
        self.components_ = estimates / self.amplitudes_[:, None]
        self.estimate_ = self.estimates_[0] if len(estimates) else np.zeros(shape)
        self.amplitude_ = float(self.amplitudes_[0]) if len(estimates) else 0.0
        self.explained_variance_ = self.amplitudes_**2

    def _take_report(self, report: Result) -> None:
        self.report_ = report
        means = "background_means" if self.strength == "steady" else "column_means"
        self.mean_ = report.get(means, np.zeros(report["columns"]))
        self.noise_model_, self.noise_ = report["noise_model"], report["noise"]
        self.verdict_, self.structure_ = report.get("verdict"), report.get("structure")
        self.p_value_ = report.get("p_value", np.nan)
        self.predicted_cosine_ = report.get("predicted_cosine", np.nan)
        unknown = np.full(self.n_components_, np.nan)
        self.p_values_ = report.get("p_values", unknown)
        self.predicted_cosines_ = report.get("predicted_cosines", unknown)
        of_noise = (report["columns"] - report["constant_columns"]) * self.noise_**2
        shares = self.explained_variance_ / (self.explained_variance_.sum() + of_noise)
        self.explained_variance_ratio_ = unknown if self.model == "wigner" else shares

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """Give each sample's coordinates along `components_`, by least squares under the noise.

        A sample with missing cells is scored on the others, and gets NaN if they are too few.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)

        Returns
        -------
        ndarray of shape (n_samples, n_components_)
        """
        check_is_fitted(self)
        data = self._as_samples(X)
        if not self._recovery:
            return self._project(data)
        scores = self._recovery.apply("scores", data, self.threads)
        return np.multiply(scores, self.amplitudes_, out=scores)

    def _project(self, data: NDArray[Any]) -> NDArray[np.float64]:
        """For a Wigner matrix and for pickles of release 0.1, which have no noise model."""
        # Unlike a product of mixed types, this makes no float64 copy of the data.
        products = np.einsum("ij,kj->ik", data, self.components_) - self.components_ @ self.mean_
        scores: NDArray[np.float64] = products @ np.linalg.pinv(
            self.components_ @ self.components_.T
        )
        for row in np.flatnonzero(~np.isfinite(scores).all(axis=1)):
            if np.isinf(data[row]).any():
                raise ValueError(f"row {row + 1} of X holds infinity")
            seen = ~np.isnan(data[row])
            fit, _, rank, _ = np.linalg.lstsq(
                self.components_[:, seen].T, data[row, seen] - self.mean_[seen], rcond=None
            )
            scores[row] = fit if rank == len(fit) else np.nan
        return scores

    def inverse_transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """Rebuild samples from their coordinates, as PCA does. `denoise` is more accurate.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_components_)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        check_is_fitted(self)
        scores, count = _conventions.as_floats(X, ensure_min_features=0), len(self.components_)
        if scores.shape[1] != count:
            raise ValueError(f"X has {scores.shape[1]} columns, but there are {count} components")
        samples: NDArray[np.float64] = self.mean_ + scores @ self.components_
        return samples

    def denoise(self, X: ArrayLike) -> Any:
        """Return the posterior mean of new samples without their noise.

        For the samples that are fitted, use `fit_denoise`.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)

        Returns
        -------
        ndarray or DataFrame of the shape of X
            It has no missing cells, and is float32 if X is. A frame has the fitted columns.
        """
        recovery = self._fitted_recovery()
        return self._like(X, recovery.apply("denoised", self._as_samples(X), self.threads))

    def save(self, path: FilePath) -> None:
        """Write the recovery as a .safetensors file, for `load` or ``planted apply``."""
        self._fitted_recovery().write(path)

    @classmethod
    def load(cls, path: FilePath) -> "SpikeRecovery":
        """Read a recovery from `save` or ``planted spike --save``, to transform and denoise with.

        It has the components and the mean, but no report, tests or parameters.
        """
        recovery = Recovery()
        recovery.read(path)
        about = recovery.describe()
        estimator = cls(n_components=about["components"] or "auto")
        estimator._recovery, estimator.mean_ = recovery, about["mean"]
        estimator._take_components(about, about["shape"].astype(int).tolist())
        _conventions.remember_features(estimator, about.get("column_names"), about["columns"])
        return estimator

    def _fitted_recovery(self) -> Recovery:
        check_is_fitted(self)
        if self._recovery:
            return self._recovery
        if self.model == "wigner":
            raise ValueError("a Wigner matrix has no samples; fit_denoise gives its posterior mean")
        raise ValueError("this recovery was fitted by release 0.1; fit it again")

    def _like(self, X: Any, rows: NDArray[Any]) -> Any:
        if not isinstance(X, pd.DataFrame):
            return rows.reshape(np.shape(X))
        return pd.DataFrame(rows, X.index, _conventions.in_fitted_order(self, X).columns)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Name the columns that `transform` gives."""
        check_is_fitted(self)
        return super().get_feature_names_out(input_features)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _as_samples(self, X: ArrayLike) -> NDArray[Any]:
        data = _conventions.as_floats(_conventions.in_fitted_order(self, X), allow_nd=True)
        _conventions.check_feature_count(self, data[0].size)
        return data.reshape(len(data), -1)

    def plot(self, ax: "Axes | None" = None, *, X: ArrayLike | None = None) -> "Axes":
        """Draw each component: as an image if it has that shape, and faintly if it is no finding.

        Beside them stand the truths and PCA's components if the fit had `truth` or `with_pca`, and
        the spectrum against the noise's edge, which `with_spectrum` extends into the noise.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Draw only the first component, here.
        X : array-like of shape (n_samples, ...), optional
            Also draw the scores of these samples.

        Returns
        -------
        matplotlib.axes.Axes
            The first component's. Its `figure` holds the rest.
        """
        from ._spike_plots import plot_recovery

        check_is_fitted(self)
        if X is not None and (ax is not None or self.model == "wigner"):
            raise ValueError("the scores of X need a figure of their own, and the wishart model")
        report: dict[str, Any] = vars(self).get("report_") or {
            "finding": "A saved recovery",
            "estimates": self.estimates_.reshape(self.components_.shape),
            "amplitudes": self.amplitudes_,
        }
        amplitudes = report.get("amplitudes", self.amplitude_)
        scores = None if X is None else np.asarray(self.transform(X)) / amplitudes
        return plot_recovery(report, self.estimate_.shape, self._truths, scores, ax)

    def _more_tags(self) -> dict[str, bool]:
        return {"allow_nan": True}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "components_" in vars(self)
