"""The frames of polars and Arrow give the fit of pandas' own."""

import numpy as np
import pandas as pd
import planted
import polars as pl
import pyarrow as pa
import pytest

RNG = np.random.default_rng(0)
COLUMNS = {
    "dose": RNG.standard_normal(200).tolist(),
    "site": [None, *RNG.choice(["north", "south"], 199).tolist()],
    "stage": RNG.choice(["low", "high"], 200).tolist(),
}
FRAME = pd.DataFrame(COLUMNS).astype({"stage": pd.CategoricalDtype(["low", "high"])})
Y = np.tanh(FRAME.dose + (FRAME.site == "south")) + (FRAME.stage == "high") + RNG.random(200) / 9


@pytest.mark.filterwarnings("ignore::planted.PlantedWarning")
@pytest.mark.parametrize(
    ("frame", "y"),
    [
        (
            pl.DataFrame(COLUMNS, schema_overrides={"stage": pl.Enum(["low", "high"])}),
            pl.Series(Y.to_numpy()),
        ),
        (pa.Table.from_pandas(FRAME), pa.array(Y)),
    ],
)
def test_text_and_ordered_levels(frame, y):
    wanted, model = (planted.SingleIndexRegressor().fit(*pair) for pair in ((FRAME, Y), (frame, y)))
    assert model.columns_ == ["dose", "site=south", "stage=high"]
    np.testing.assert_array_equal(model.predict(frame), wanted.predict(FRAME))
