"""A single-index model of two classes, as a scikit-learn estimator."""

import json
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from ._calls import to_bytes
from ._index import IndexEstimator, as_series
from ._library import unmasked
from ._prior import FilePath


class SingleIndexClassifier(ClassifierMixin, IndexEstimator):
    """Fit the log odds of one of two classes as link(x . theta).

    It has the parameters and attributes of `SingleIndexRegressor`, with the binomial family. For
    more classes, wrap it in ``OneVsRestClassifier``.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        Sorted, as scikit-learn's metrics need. The direction and the effects are for the second.
    """

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "SingleIndexClassifier":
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
        if self.family not in ("auto", "binomial") or self.method == "sgd":
            raise ValueError("a classifier has the binomial family, which method='sgd' lacks")
        labels = as_series(y)
        sample_weight = None if sample_weight is None else unmasked(sample_weight)
        known = np.asarray(labels.dropna())
        if known.dtype.kind == "f" and np.isinf(known).any():
            raise ValueError("y contains infinity")
        check_classification_targets(known)
        classes, counts = np.unique(known, return_counts=True)
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(classes)} classes; "
                "wrap the classifier in OneVsRestClassifier"
            )
        is_weighted = (
            sample_weight is not None
            and sample_weight.shape == labels.shape
            and sample_weight.any()
        )
        if (labels[np.asarray(sample_weight) != 0] if is_weighted else labels).nunique() < 2:
            raise ValueError("the rows that count hold 1 class at most, and a classifier needs two")
        target = pd.Series(pd.Categorical(np.asarray(labels), classes), name=labels.name)
        self._fit(X, target, sample_weight, family="binomial")
        self.classes_, self._usual_chance = classes, counts[1] / counts.sum()
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Give each class's chance, or NaN for a row with a missing value.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, 2)
        """
        chances = self._score_rows(X)["prediction"]
        return np.column_stack([1 - chances, chances])

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """Give the log odds of the second class, for each row of X."""
        logarithms = np.log(np.maximum(self.predict_proba(X), np.finfo(float).tiny))
        return logarithms[:, 1] - logarithms[:, 0]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give each row's likelier class; with a missing value, the commoner one and a warning."""
        chances = np.nan_to_num(self.predict_proba(X)[:, 1], nan=self._usual_chance)
        return self.classes_[(chances > 0.5).astype(int)]

    @classmethod
    def load(cls, path: FilePath) -> "SingleIndexClassifier":
        """Read a binomial model. Its file does not name both classes, so they become 0 and 1."""
        estimator = super().load(path)
        if json.loads(to_bytes("model", estimator._model))["family"] != "binomial":
            raise ValueError("this is no model of two classes; load it as a SingleIndexRegressor")
        estimator.classes_, estimator._usual_chance = np.arange(2), 0.5
        return estimator

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The same, before scikit-learn 1.6."""
        reason = "it shuffles the rows and allows 1e-7, but sums in float32 move a chance by 2e-7"
        return {"binary_only": True, "_xfail_checks": {"check_sample_weights_invariance": reason}}
