"""What a job found, as a dictionary."""

import itertools
import math
from ctypes import c_int64
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ._library import Handle, library

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NUMBER, _TEXT, _VECTOR, _TEXTS = 1, 2, 3, 4
# The vectors that share a length with the first, by job.
_FRAMES = (
    "final_overlap hitting_time strong_hitting_time final_sparsity largest_sparsity",
    "final_risk hitting_time",
    "overlap loss drift step_noise loss_spread loss_error drift_error gaussian_loss gaussian_drift",
    "expansivity weight_distribution",
)


class Result(dict[str, Any]):
    """The keys of the command line's JSON, and its arrays. Each is also an attribute."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(f"this result has no '{key}'; it has {', '.join(self)}")
        return self[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def to_frame(self) -> pd.DataFrame:
        """A row for each trial of `sgd` or `two_layer`, or each point of a `landscape`."""
        for keys in map(str.split, _FRAMES):
            if keys[0] in self:
                return pd.DataFrame({key: self[key] for key in keys if key in self})
        raise ValueError("only the results of sgd, two_layer and landscape make a frame")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw runs or a plan with `records`, a `two_layer` student, a `landscape` or a `sweep`.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from . import _plots

        return _plots.plot_result(self, ax)


class _Storage:
    """Lends NumPy a result's numbers, and keeps the result alive."""

    def __init__(self, result: Handle, key: bytes) -> None:
        matrix = library.planted_result_matrix(result, key)
        self.result = result
        self.__array_interface__ = {
            "version": 3,
            "data": (matrix.data, False),
            "typestr": "<f8" if matrix.type else "<f4",
            "shape": (matrix.rows, matrix.columns),
        }


def _read_entry(result: Handle, key: bytes) -> Any:
    kind = library.planted_result_kind(result, key)
    if kind == _NUMBER:
        number = library.planted_result_number(result, key)
        is_integer = library.planted_result_describe(result, key).contents.is_integer
        return int(number) if is_integer and math.isfinite(number) else number
    if kind == _TEXT:
        return library.planted_result_text(result, key).decode(errors="replace")
    if kind == _TEXTS:
        count = c_int64()
        items = library.planted_result_texts(result, key, count)
        return [items[i].decode(errors="replace") for i in range(count.value)]
    array = np.asarray(_Storage(result, key))
    return array[0] if kind == _VECTOR else array


def read_result(result: Handle) -> Result:
    keys = (library.planted_result_key(result, i) for i in itertools.count())
    return Result(
        {key.decode(): _read_entry(result, key) for key in itertools.takewhile(bool, keys)}
    )
