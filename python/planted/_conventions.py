"""scikit-learn's rules for inputs and parameters, across its versions."""

import inspect
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, check_random_state

from ._frames import as_pandas, is_from
from ._library import unmasked

# Renamed in scikit-learn 1.6.
_FINITE = next(name for name in inspect.signature(check_array).parameters if "all_finite" in name)


def as_floats(values: Any, finite: bool = False, **rules: Any) -> NDArray[Any]:
    """The library finds NaN and infinity in its own first pass, so by default none is made here."""
    values = unmasked(values) if np.ma.isMaskedArray(values) else as_pandas(values)
    return check_array(values, dtype=[np.float64, np.float32], **{_FINITE: finite}, **rules)


def _labels(data: Any) -> list[Any]:
    """An Arrow table's `columns` are its contents."""
    return list(data.column_names if is_from(data, "pyarrow") else getattr(data, "columns", []))


def column_names(data: Any) -> list[str] | None:
    names = _labels(data)
    return names if names and all(isinstance(name, str) for name in names) else None


def remember_features(
    estimator: Any, names: list[str] | None, count: int, data: Any = None
) -> None:
    estimator.n_features_in_ = count
    # scikit-learn forgets labels that are not texts, such as wavelengths or years.
    estimator._other_labels = [] if names else _labels(data)
    vars(estimator).pop("feature_names_in_", None)
    if names:
        estimator.feature_names_in_ = np.array(names, object)


def check_feature_count(estimator: Any, count: int) -> None:
    if count != getattr(estimator, "n_features_in_", count):
        raise ValueError(
            f"X has {count} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input"
        )


def in_fitted_order(estimator: Any, data: Any) -> Any:
    """A frame's columns are found by name, if the estimator was fitted with names."""
    data = as_pandas(data)
    labels, fitted = _labels(data), getattr(estimator, "_other_labels", [])
    if labels != fitted and len(labels) == len(set(fitted)) and set(labels) == set(fitted):
        return data[fitted]
    if not column_names(data) or not hasattr(estimator, "feature_names_in_"):
        return data
    wanted = list(estimator.feature_names_in_)
    if missing := [name for name in wanted if name not in data.columns]:
        raise ValueError(f"X lacks the columns {missing}")
    return data if wanted == list(data.columns) else data[wanted]


def changed_options(estimator: Any, *skipped: str) -> dict[str, Any]:
    """Defaults are left out, because the library refuses an option that does not apply."""
    defaults = inspect.signature(type(estimator)).parameters
    options = {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if name not in (*skipped, "random_state")
        and not np.array_equal(value, defaults[name].default)
    }
    seed = estimator.random_state
    if not isinstance(seed, int | np.integer):
        seed = check_random_state(seed).randint(2**31)
    return {**options, "seed": seed}
