"""The frames and columns of polars and Arrow, as pandas'. Neither library is imported."""

from typing import Any

import pandas as pd


def is_from(data: Any, library: str) -> bool:
    return type(data).__module__.partition(".")[0] == library


def _from_polars(column: Any) -> pd.Series:
    """Its own `to_pandas` would need pyarrow. Only an Enum has an order of its own."""
    is_plain = column.dtype.is_numeric() or column.dtype.is_temporal()
    values = column.to_numpy() if is_plain else column.to_list()
    if type(column.dtype).__name__ == "Enum":
        values = pd.Categorical(values, column.dtype.categories.to_list())
    return pd.Series(values, name=column.name or None)


def as_pandas(data: Any) -> Any:
    """Anything else stays as it is."""
    if is_from(data, "pyarrow"):
        return data.to_pandas()
    if not is_from(data, "polars"):
        return data
    if hasattr(data, "get_columns"):
        return pd.DataFrame({column.name: _from_polars(column) for column in data.get_columns()})
    return _from_polars(data)
