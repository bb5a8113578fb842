"""Pictures, in colours that colour-blind readers can tell apart."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

Report = Mapping[str, Any]

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#1a1a1a")
BLUE, VERMILION = COLOURS[:2]
DOTS_MAX, TRIALS_MAX, TICKS_MAX = 4000, 128, 6


def literal(text: object) -> str:
    """Between dollar signs, matplotlib would read a name as mathematics."""
    return str(text).replace("$", r"\$")


def or_new(ax: Axes | None) -> Axes:
    return ax or plt.subplots(layout="constrained")[1]


def _plot_trials(result: Report, ax: Axes) -> None:
    steps, paths = result["trajectory_steps"], result["trajectory"]
    ax.plot(steps, paths[:, :TRIALS_MAX], color=BLUE, alpha=0.3, lw=0.8)[0].set_label("one trial")
    # A result that release 0.1 pickled has no median.
    median = result["median_trajectory"] if "median_trajectory" in result else np.median(paths, 1)
    ax.plot(steps, median, color=VERMILION, label=f"median of {paths.shape[1]}")


def _plot_trajectories(result: Report, ax: Axes) -> None:
    theory = result.get("predicted_trajectory")
    if "trajectory" in result:
        _plot_trials(result, ax)
    if "predicted_risk" in result:
        theory = np.where(result["predicted_risk"] > 0, result["predicted_risk"], np.nan)
    if theory is not None:
        ax.plot(result["trajectory_steps"], theory, "--", color=COLOURS[-1], lw=1, label="ODE")
    if "goal_risk" in result:
        ax.set(xlabel="step", ylabel="risk", yscale="log")
    else:
        ax.set(xlabel="step", ylabel="overlap with the true direction")
    ax.legend()


def _plot_drift(result: Report, ax: Axes) -> None:
    ax.axhline(0, color="0.45", ls="--", lw=0.8)
    for key, colour in (("loss", BLUE), ("drift", VERMILION)):
        ax.plot(result["overlap"], result[key], color=colour, label=key)
    ax.set(xlabel="overlap")
    ax.legend()


def _plot_objective(result: Report, ax: Axes) -> None:
    grid, levels = result["grid"], np.linspace(0, 0.4, 17)
    filled = ax.contourf(grid, grid, result["objective"], levels, cmap="Blues_r", extend="max")
    ax.contour(grid, grid, result["expected"], levels[1::2], colors=VERMILION, linewidths=0.7)
    ax.figure.colorbar(filled, label="objective; the lines are its expectation")
    ax.set(xlabel="along the true latent", ylabel="across it", aspect="equal")


def _plot_sweep(result: Report, ax: Axes) -> None:
    cells, x, measure = result["summary"], result.get("plot_x", "cell"), result["plot_y"]
    center = f"{measure}_{'median' if result['plot_statistic'] == 'median' else 'mean'}"
    label = f"{result['plot_statistic']} {measure}".replace("_", " ")
    # A number that only follows x along the cases would give each point a curve of its own.
    followers = [
        key for key in result["keys"][: int(result["case_keys"])] if cells[key].dtype.kind in "if"
    ]
    others = [key for key in result["keys"] if key not in (x, result.get("plot_phase"), *followers)]
    if "plot_phase" in result and not others:
        table = cells.pivot(index=result["plot_phase"], columns=x, values=center)
        ax.figure.colorbar(ax.imshow(table, "Blues", origin="lower", aspect="auto"), label=label)
        ax.set_xticks(range(table.shape[1]), map(literal, table.columns))
        ax.set_yticks(range(table.shape[0]), map(literal, table.index))
        ax.set(xlabel=x, ylabel=result["plot_phase"])
        return
    others += [result["plot_phase"]] if "plot_phase" in result else []
    names = cells.apply(lambda row: ", ".join(f"{key} {row[key]}" for key in others), axis=1)
    numeric, levels = cells[x].dtype.kind in "if", list(cells[x].unique())
    for number, (name, series) in enumerate(cells.groupby(names, sort=False)):
        series, colour = (
            series.sort_values(x) if numeric else series,
            COLOURS[number % len(COLOURS)],
        )
        shift = 0.5 * (number + 0.5) / names.nunique() - 0.25
        places = series[x] if numeric else series[x].map(levels.index) + shift
        low, high = series[f"{center}_low"], series[f"{center}_high"]
        ax.plot(
            places,
            series[center],
            "o-" if numeric else "o",
            color=colour,
            label=literal(name or "measured"),
        )
        if numeric:
            ax.fill_between(places, low, high, color=colour, alpha=0.18, lw=0)
            ax.plot(places, series[f"{measure}_theory"], "--", color=colour, lw=1)
        else:
            ax.vlines(places, low, high, color=colour)
    for axis, values in (("x", cells[x]), ("y", cells[center])):
        wide = values.dtype.kind in "if" and 0 < 8 * values.min() <= values.max()
        if wide if result["plot_log"] == "auto" else axis in result["plot_log"]:
            ax.set(**{f"{axis}scale": "log"})
    if not numeric or len(levels) <= TICKS_MAX:
        ax.set_xticks(levels if numeric else range(len(levels)), map(literal, levels))
        ax.set_xticks([], minor=True)
    ax.set(xlabel=x, ylabel=label, title=literal(result.get("plot_title", "")))
    ax.legend(title="95% intervals; dashes: theory" if numeric else "95% intervals")


def plot_result(result: Report, ax: Axes | None) -> Axes:
    drawers = {
        "summary": _plot_sweep,
        "trajectory_steps": _plot_trajectories,
        "drift": _plot_drift,
        "objective": _plot_objective,
    }
    for key, draw in drawers.items():
        if key in result:
            draw(result, ax := or_new(ax))
            return ax
    raise ValueError("this result has nothing to draw; sgd needs records, such as records=201")
