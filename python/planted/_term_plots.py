"""The panels of a table fit that is a sum of terms, or whose columns are an image or a spectrum."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ._plots import Report, literal

CHANNELS_MAX, LOGARITHMS_MAX = 4, 40


def draw_field(ax: Axes, report: Report, colour: str, direction: int = 0) -> None:
    field = report["fields"][direction].reshape(report["shape"].astype(int))
    ax.set_title("Direction" + f" {direction + 1}" * (len(report["fields"]) > 1))
    if field.ndim == 1:
        ax.axhline(0, color="0.45", ls="--", lw=0.8)
        ax.plot(np.arange(len(field)) + 1, field, color=colour)
        ax.set(xlabel="column", ylabel="weight")
        return
    if field.ndim > 2 and field.shape[-1] <= CHANNELS_MAX:
        field = np.moveaxis(field, -1, -3)
    # Lags or colour channels stand side by side.
    frames = field.reshape(-1, *field.shape[-2:])
    across = math.ceil(len(frames) ** 0.5)
    frames = np.pad(frames, [(0, -len(frames) % across), (0, 1), (0, 1)], constant_values=np.nan)
    mosaic = np.vstack([np.hstack(row) for row in frames.reshape(-1, across, *frames.shape[1:])])
    largest = abs(field).max()
    ax.imshow(mosaic[:-1, :-1], cmap="RdBu_r", vmin=-largest, vmax=largest)
    ax.set(xticks=[], yticks=[], xlabel="red is positive, and blue negative")


def _draw_term(ax: Axes, report: Report, colour: str, term: int) -> None:
    inputs, values = report["term_points"][2 * term : 2 * term + 2]
    grid, curve = report["term_curves"][2 * term : 2 * term + 2]
    scales = {"gaussian": "the mean", "binomial": "the log odds"}
    if report["family"] != "gaussian":  # working residuals are vast, so only their places are shown
        values = np.full_like(values, curve.min())
    ax.scatter(inputs, values, s=8, color="0.45", alpha=0.5, lw=0)
    ax.plot(grid, curve, color=colour)
    ax.set(
        title=f"Share {report['term_share'][term]:.0%}",
        xlabel=literal(report["terms"][term]),
        ylabel=f"part of {scales.get(report['family'], 'the log mean')}",
    )


def _draw_logarithm(ax: Axes, report: Report, colour: str, column: int) -> None:
    ax.plot(*report["logarithm_curves"][2 * column : 2 * column + 2], color=colour)
    name = literal(report["logarithm_columns"][column])
    ax.set(title="Transform", xlabel=name, ylabel="as the indices take it")


def term_panels(report: Report) -> list[Callable[[Axes, Report, str], None]]:
    """One for each field, each term and each logarithm."""
    logarithms = report.get("logarithm_columns", [])[:LOGARITHMS_MAX]
    return [
        *(partial(draw_field, direction=k) for k in range(len(report.get("fields", [])))),
        *(partial(_draw_term, term=m) for m in range(len(report["terms"]))),
        *(partial(_draw_logarithm, column=j) for j in range(len(logarithms))),
    ]
