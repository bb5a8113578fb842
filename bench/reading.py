"""Reading 100 MB of CSV, beside pandas."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
from common import fastest, heading, planted, row


def table(rows: int) -> pd.DataFrame:
    numbers = np.random.default_rng(0).standard_normal((rows, 20))
    return pd.DataFrame(numbers, columns=[f"x{j}" for j in range(20)])


def with_text(rows: int) -> pd.DataFrame:
    frame = (100 * table(rows)).round(1)
    words = np.array(["north", "south", "east", "far west, coastal"])
    for j in range(15, 20):
        frame[f"x{j}"] = words[np.random.default_rng(j).integers(0, 4, rows)]
    return frame


def main(folder: Path) -> None:
    pyarrow.set_cpu_count(1)
    path = folder / "table.csv"
    columns = ("MB", "planted", "pandas", "gain", "pandas with pyarrow")
    heading("Reading CSV, in seconds", "cells", *columns)
    for name, frame in [
        ("4 decimals", table(680_000).round(4)),
        ("17 digits", table(255_000)),
        ("a quarter text", with_text(730_000)),
    ]:
        frame.to_csv(path, index=False)
        # All that the process does outside the fit counts as reading.
        runs = (planted("index", path, "--target x0 --columns x1 --method sir") for _ in range(3))
        ours = min(report["wall"] - report["seconds"] for report in runs)
        peer, arrow = (
            fastest(partial(pd.read_csv, path, engine=engine), 3)[0] for engine in ("c", "pyarrow")
        )
        row(name, path.stat().st_size / 1e6, ours, peer, f"{peer / ours:.1f}x", arrow)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
