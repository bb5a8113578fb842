"""Arrays and frames as the library's tables, and the models fitted to them."""

import os
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._calls import call, to_bytes
from ._library import Handle, texts, view


def _add_numbers(table: Handle, names: list[str], values: NDArray[Any]) -> None:
    table.borrowed.append(matrix := view(values))
    call("table_add_numbers", table, texts(names), matrix)


def add_column(table: Handle, name: str, column: pd.Series) -> None:
    column = column.infer_objects() if column.dtype == object else column
    if pd.api.types.is_complex_dtype(column) or column.dtype.kind in "mM":
        raise ValueError(f"column '{name}' holds {column.dtype}; convert it to real numbers")
    if pd.api.types.is_numeric_dtype(column):
        plain = isinstance(column.dtype, np.dtype)
        values = column.to_numpy() if plain else column.to_numpy(float, na_value=np.nan)
        _add_numbers(table, [name], values[:, None])
        return
    is_factor = isinstance(column.dtype, pd.CategoricalDtype)
    codes, levels = pd.factorize(column, sort=is_factor)
    table.borrowed.append(codes := codes.astype(np.int32))
    words = texts([str(level) for level in levels])
    call(
        "table_add_factor" if is_factor else "table_add_text",
        table,
        name.encode(),
        codes.ctypes.data,
        words,
        len(words),
    )


def create_table(data: pd.DataFrame | NDArray[Any], names: list[str]) -> Handle:
    table = Handle("table")
    call("table_create", len(data), table.slot)
    if isinstance(data, np.ndarray):
        _add_numbers(table, names, data)
    else:
        for name, (_, column) in zip(names, data.items(), strict=True):
            add_column(table, name, column)
    return table


class Model(Handle):
    """It pickles as its versioned JSON."""

    def __init__(self) -> None:
        super().__init__("model")

    def read(self, path: str | os.PathLike[str]) -> None:
        call("model_load", os.fsencode(path), self.slot)

    def write(self, path: str | os.PathLike[str]) -> None:
        call("model_save", self, os.fsencode(path))

    def __reduce__(self) -> tuple[type, tuple[()], bytes]:
        return Model, (), to_bytes("model", self)

    def __setstate__(self, content: bytes) -> None:
        call("model_from_bytes", content, len(content), self.slot)
