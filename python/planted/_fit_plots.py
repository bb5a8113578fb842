"""The picture of a table fit."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ._plots import BLUE, DOTS_MAX, VERMILION, Report, literal
from ._term_plots import draw_field, term_panels

TERMS_MAX, PANELS_ACROSS = 20, 3


def _sampled(report: Report, *keys: str) -> list[NDArray[Any]]:
    return [report[key][:: -(-report["rows"] // DOTS_MAX)] for key in keys]


def _draw_link(ax: Axes, report: Report, colour: str) -> None:
    index, fitted, misses = _sampled(report, "index", "fitted", "residuals")
    # A report that release 0.1 pickled has no adjusted target.
    [y] = _sampled(report, "adjusted_target") if "adjusted_target" in report else [fitted + misses]
    grid, mean, lower, upper = report["curve"]
    ax.scatter(index, y, s=8, color="0.45", alpha=0.5, lw=0)
    ax.set_ylim(ax.get_ylim())  # an exponential and its band can be vast
    ax.plot(grid, mean, color=colour)
    ax.fill_between(grid, lower, upper, color=colour, alpha=0.25, lw=0)
    ax.set(title="Link", xlabel="index", ylabel=literal(report["target"]))


def _effects(report: Report, prefix: str, colour: str) -> pd.DataFrame:
    """Each over a typical change in its column."""
    step = report[f"{prefix}marginal_step"]
    parts = {
        part: report.get(f"{prefix}marginal_{part}", np.nan) * step
        for part in ("effect", "lower", "upper")
    }
    return pd.DataFrame({**parts, "colour": colour}, report[f"{prefix}columns"])


def _draw_effects(ax: Axes, report: Report, colour: str) -> None:
    if "marginal_effect" in report:
        parts = [("", colour), ("linear_", VERMILION)][: 1 + ("linear_columns" in report)]
        table = pd.concat(_effects(report, *part) for part in parts)
        ax.set(
            title="Effects" + " (red: outside the index)" * (len(parts) - 1),
            xlabel="for one SD more, or for the level",
        )
    else:
        weights = report.get("direction_per_sd", report["direction"])
        columns = {"effect": weights, "lower": np.nan, "upper": np.nan, "colour": colour}
        table = pd.DataFrame(columns, report["columns"])
        ax.set(title="Direction", xlabel="weight")
    table = table.iloc[np.argsort(table["effect"].abs().to_numpy())[-TERMS_MAX:]]
    places = np.arange(len(table))
    ax.axvline(0, color="0.45", ls="--", lw=0.8)
    ax.scatter(table["effect"], places, color=table["colour"])
    known = table.assign(place=places).dropna()
    ax.hlines(known["place"], known["lower"], known["upper"], color=known["colour"])
    ax.set_yticks(places, map(literal, table.index))


def _draw_calibration(ax: Axes, report: Report, colour: str) -> None:
    predicted, observed, lower, upper = report["calibration"]
    ax.axline((predicted[0], predicted[0]), slope=1, color="0.45", ls="--", lw=0.8)
    # One wild prediction for a held-out row can make its tenth's mean vast.
    edge = 2 * np.nanmax(upper)
    ax.scatter(
        [edge] * np.sum(predicted > edge), observed[predicted > edge], marker=">", color=colour
    )
    predicted = np.where(predicted > edge, np.nan, predicted)
    ax.vlines(predicted, lower, upper, color=colour)
    ax.scatter(predicted, observed, color=colour)
    title = "Calibration" + ", held out" * ("verdict" in report)
    ax.set(title=title, xlabel="mean prediction", ylabel="mean outcome, 95% interval")


def _draw_residuals(ax: Axes, report: Report, _colour: str) -> None:
    ax.axhline(0, color="0.45", ls="--", lw=0.8)
    fitted, residuals = _sampled(report, "fitted", "residuals")
    ax.scatter(fitted, residuals, s=8, color="0.45", alpha=0.5, lw=0)
    ax.set(title="Residuals", xlabel="fitted value", ylabel="residual")


def plot_fit(report: Report, finding: str, axes: Sequence[Any] | None) -> NDArray[np.object_]:
    check = _draw_calibration if "calibration" in report else _draw_residuals
    panels: list[Callable[[Axes, Report, str], None]]
    if "terms" in report:
        panels = [_draw_effects, check, *term_panels(report)]
    else:
        panels = [_draw_link, draw_field if "fields" in report else _draw_effects, check]
    if axes is None:
        rows = -(-len(panels) // PANELS_ACROSS)
        figure = plt.figure(figsize=(12, 1 + 3 * rows), layout="constrained")
        figure.suptitle(literal(finding))
        axes = [figure.add_subplot(rows, PANELS_ACROSS, i + 1) for i in range(len(panels))]
    if len(axes) != len(panels):
        raise ValueError(f"this fit needs {len(panels)} axes, not {len(axes)}")
    for ax, draw in zip(axes, panels, strict=True):
        draw(ax, report, "0.6" if report.get("verdict") == "no_signal" else BLUE)
    return np.array(axes, object)
