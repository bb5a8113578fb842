"""The picture of a spike recovery: its components, its spectrum and its scores."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ._plots import BLUE, DOTS_MAX, Report, literal, or_new
from ._summary import finding

Floats = NDArray[np.float64]
Chart = Callable[[Axes], None]

# The level at which the library counts a component as found, and the least p-value that its
# sentences give.
SIGNIFICANCE, P_FLOOR = 0.05, 0.002
# More components than these fill a page by themselves, and are drawn without truths and PCA's.
COMPARED_MAX = 12
COMPARED_IMAGES_ACROSS, IMAGES_ACROSS, CURVES_ACROSS = 6, 8, 4
# These priors treat each entry alone, so a line between neighbours would mean nothing.
STEMMED = ("sparse", "nonneg", "clustered")
# Over a wider ratio, a linear axis would press the noise's eigenvalues against the edge.
LINEAR_RATIO_MAX = 8
REMARK_SIZE, PANEL_TITLE_SIZE, TITLE_LETTERS = 8, 9, 56
# In inches.
IMAGE_SIZE, CURVE_SIZE, CHART_SIZE = (2.3, 2.4), (4.2, 1.9), (3.6, 2.6)


@dataclass(frozen=True)
class Panel:
    values: Floats
    title: str
    notes: Sequence[str] = ()
    spread: Floats | None = None
    doubtful: bool = False
    stems: bool = False


def plot_recovery(
    report: Report,
    shape: Sequence[int],
    truths: Floats | None,
    scores: Floats | None,
    ax: Axes | None,
) -> Axes:
    """Returns the axes of the first estimate, or of the spectrum if there is none."""
    report = _with_rows(report)
    estimates = [_estimate_panel(report, j) for j in range(len(report["estimates"]))]
    shape = [extent for extent in shape if extent > 1]
    rows = _arrange(report, estimates, truths, are_images=len(shape) > 1)
    charts = _choose_charts(report, estimates, scores)
    if ax or sum(map(len, rows)) + len(charts) <= 1:
        return _plot_alone(report, estimates, shape, or_new(ax))
    return _plot_page(report, rows, estimates, shape, charts)


def _with_rows(report: Report) -> Report:
    """A report that an earlier release pickled has keys for one spike only."""
    plurals = {"uncertainty": "uncertainties"}
    plurals |= {key: f"{key}s" for key in ("estimate", "amplitude", "p_value", "predicted_cosine")}
    return {**{many: [report[one]] for one, many in plurals.items() if one in report}, **report}


def _entry(report: Report, key: str, position: int) -> Any:
    return report[key][position] if key in report else math.nan


def _predicts_span(report: Report) -> bool:
    """The cosine is with one spike, so it must not stand beside such a prediction."""
    return bool(report.get("basis", "separate") != "separate")


def _accuracy(report: Report, position: int) -> list[str]:
    cosine, predicted = (_entry(report, key, position) for key in ("cosines", "predicted_cosines"))
    if not predicted > 0:
        return [] if math.isnan(cosine) else [f"cosine {cosine:.2f}"]
    if math.isnan(cosine) or _predicts_span(report):
        return [f"predicted cosine {predicted:.2f}"]
    return [f"cosine {cosine:.2f} (predicted {predicted:.2f})"]


def _estimate_panel(report: Report, position: int) -> Panel:
    values, p_value = report["estimates"][position], _entry(report, "p_values", position)
    title = "Estimate" + f" {position + 1}" * (len(report["estimates"]) > 1)
    kind = report["structures"][position] if "structures" in report else "none"
    kind = report.get("method") if kind == "none" else kind
    evidence = f"p < {P_FLOOR}" if p_value < P_FLOOR else f"p = {p_value:.2g}"
    tested = [] if math.isnan(p_value) else [evidence]
    if report.get("verdict") in ("no_signal", "undecided") or p_value >= SIGNIFICANCE:
        return Panel(values, title, ["not a finding", *tested], doubtful=True)
    size = ", ".join([f"amplitude {report['amplitudes'][position]:.3g}", *tested])
    has_band = _entry(report, "predicted_cosines", position) > 0
    return Panel(
        values,
        f"{title} ({kind})" if kind else title,
        [*_accuracy(report, position), size],
        report["uncertainties"][position] if has_band else None,
        stems=kind in STEMMED,
    )


def _truth_panel(truths: Floats, row: int) -> Panel:
    return Panel(truths[row - 1], "Truth" + f" {row}" * (len(truths) > 1))


def _matched_truth(report: Report, truths: Floats, position: int, beside: Panel) -> Panel | None:
    """A spike's sign is arbitrary, so a truth is drawn with that of its estimate."""
    row = int(report["matches"][position])
    if not row:
        return None
    panel = replace(_truth_panel(truths, row), stems=beside.stems)
    if beside.doubtful or "average" in report:
        return panel
    if _predicts_span(report):
        cosine = report["cosines"][position]
        panel = replace(panel, notes=[f"cosine {cosine:.2f} with the estimate"])
    if panel.values @ beside.values < 0:
        return replace(panel, values=-panel.values, title=f"{panel.title}, negated")
    return panel


def _pca_panel(report: Report, position: int, beside: Panel) -> Panel:
    cosine, row = (_entry(report, key, position) for key in ("pca_cosines", "pca_matches"))
    other = f" with truth {row:.0f}" * bool(row != _entry(report, "matches", position))
    return Panel(
        report["pca_estimates"][position],
        "PCA" + f" {position + 1}" * (len(report["estimates"]) > 1),
        [] if math.isnan(cosine) else [f"cosine {cosine:.2f}{other}"],
        doubtful=beside.doubtful,
    )


def _groups(
    report: Report, estimates: list[Panel], truths: Floats | None
) -> list[list[Panel | None]]:
    """Each has a truth, PCA's component and the estimate, or those kinds that there are."""
    groups: list[list[Panel | None]] = [[] for _ in estimates]
    for position, (group, estimate) in enumerate(zip(groups, estimates, strict=True)):
        if truths is not None:
            group.append(_matched_truth(report, truths, position, estimate))
        if "pca_estimates" in report:
            group.append(_pca_panel(report, position, estimate))
        group.append(estimate)
    if truths is not None:
        blanks = [None] * (len(groups[0]) - 1 if groups else 0)
        missed = (row for row in range(1, len(truths) + 1) if row not in report["matches"])
        groups += [[replace(_truth_panel(truths, j), notes=["not found"]), *blanks] for j in missed]
    return groups[:COMPARED_MAX]


def _cut(items: Sequence[Any], size: int) -> list[list[Any]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def _arrange(
    report: Report, estimates: list[Panel], truths: Floats | None, are_images: bool
) -> list[list[Panel | None]]:
    """A group of curves is a row. A group of images is a column, in bands of equal width."""
    if len(estimates) > COMPARED_MAX:
        return _cut(estimates, IMAGES_ACROSS if are_images else CURVES_ACROSS)
    groups = _groups(report, estimates, truths)
    if len(groups) == 1:
        return groups if are_images else _cut(groups[0], 1)
    if not are_images or not groups:
        return groups
    across = math.ceil(len(groups) / math.ceil(len(groups) / COMPARED_IMAGES_ACROSS))
    return [list(row) for band in _cut(groups, across) for row in zip(*band, strict=True)]


def _choose_charts(report: Report, estimates: list[Panel], scores: Floats | None) -> list[Chart]:
    charts: list[Chart] = []
    if len(report.get("eigenvalues", ())) > (1 if estimates else 0):
        charts.append(partial(_draw_spectrum, report))
    if scores is not None and estimates:
        charts.append(partial(_draw_scores, scores, estimates[:2][-1].doubtful))
    return charts


def _plot_alone(report: Report, estimates: list[Panel], shape: Sequence[int], ax: Axes) -> Axes:
    title = textwrap.fill(finding(report), TITLE_LETTERS)
    if estimates:
        _draw_panel(estimates[0], shape, report.get("average"), ax)
        _label_panel(ax)
        if not estimates[0].doubtful:
            figures = [f"amplitude {report['amplitudes'][0]:.3g}", *_accuracy(report, 0)]
            title += "\n" + ", ".join(figures)
    elif "eigenvalues" in report:
        _draw_spectrum(report, ax)
    ax.set_title(title)
    # The width is the axes' own before an image narrows them.
    inches = ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi
    if remarks := _remarks(report, inches):
        ax.annotate(
            remarks,
            (0.5, 0),
            (0, -8),
            xycoords=("axes fraction", ax.xaxis.label),
            textcoords="offset points",
            ha="center",
            va="top",
            multialignment="left",
            fontsize=REMARK_SIZE,
        )
    return ax


def _plot_page(
    report: Report,
    rows: list[list[Panel | None]],
    estimates: list[Panel],
    shape: Sequence[int],
    charts: list[Chart],
) -> Axes:
    columns, cell = max(map(len, rows), default=1), IMAGE_SIZE if len(shape) > 1 else CURVE_SIZE
    width = max(columns * cell[0], len(charts) * CHART_SIZE[0], plt.rcParams["figure.figsize"][0])
    heights = [cell[1] * len(rows)] * bool(rows) + [CHART_SIZE[1]] * bool(charts)
    figure = plt.figure(figsize=(width, sum(heights) + 1), layout="constrained")
    figure.suptitle(finding(report))
    if remarks := _remarks(report, width):
        figure.supxlabel(remarks, fontsize=REMARK_SIZE, multialignment="left")
    parts = figure.add_gridspec(len(heights), height_ratios=heights)
    places = parts[0].subgridspec(max(len(rows), 1), columns)
    first = None
    for i, row in enumerate(rows):
        for j, panel in enumerate(row):
            if panel is None:
                continue
            ax, is_first = figure.add_subplot(places[i, j]), any(panel is e for e in estimates[:1])
            _draw_panel(panel, shape, report.get("average") if is_first else None, ax)
            _caption_panel(panel, i == len(rows) - 1, ax)
            if is_first:
                first = ax
                _add_legend(ax, fontsize=REMARK_SIZE)
    places = parts[-1].subgridspec(1, max(len(charts), 1))
    for j, draw in enumerate(charts):
        draw(figure.add_subplot(places[j]))
    return first or figure.axes[-1]


def _caption_panel(panel: Panel, is_last_row: bool, ax: Axes) -> None:
    ax.set_title("\n".join([panel.title, *panel.notes]), fontsize=PANEL_TITLE_SIZE)
    if ax.images:
        ax.set(xticks=[], yticks=[])
    elif is_last_row:
        ax.set_xlabel("coordinate")


def _add_legend(ax: Axes, **style: Any) -> None:
    if len(ax.get_legend_handles_labels()[1]) > 1:
        ax.legend(**style)


def _label_panel(ax: Axes) -> None:
    if not ax.images:
        _add_legend(ax)
        ax.set(xlabel="coordinate", ylabel="estimate")


def _draw_panel(panel: Panel, shape: Sequence[int], average: Floats | None, ax: Axes) -> None:
    signal, opacity = np.reshape(panel.values, shape), 0.3 if panel.doubtful else 1.0
    if signal.ndim == 3 and 3 in (signal.shape[0], signal.shape[2]):
        pixels = np.moveaxis(signal, 0, 2) if signal.shape[0] == 3 else signal
        ax.imshow((pixels - pixels.min()) / np.ptp(pixels), alpha=opacity)
    elif signal.ndim > 1:
        reach = np.abs(signal).max()
        ax.imshow(
            signal.reshape(-1, signal.shape[-1]), "RdBu", vmin=-reach, vmax=reach, alpha=opacity
        )
    else:
        (_draw_stems if panel.stems else _draw_curve)(panel, opacity, ax)
        if average is not None:
            ax.plot(np.arange(1, len(signal) + 1), average, color="0.55", lw=0.7, label="average")


def _band(values: Floats, spread: Floats) -> tuple[Floats, Floats]:
    return values - 1.96 * spread, values + 1.96 * spread


def _draw_curve(panel: Panel, opacity: float, ax: Axes) -> None:
    places, width = np.arange(1, len(panel.values) + 1), 0.7 if len(panel.values) > 500 else None
    ax.plot(places, panel.values, color=BLUE, alpha=opacity, lw=width, label="estimate", zorder=3)
    if panel.spread is not None:
        band = _band(panel.values, panel.spread)
        ax.fill_between(places, *band, color=BLUE, alpha=0.2, lw=0, label="95% band")


def _draw_stems(panel: Panel, opacity: float, ax: Axes) -> None:
    """With a dot on the entries of at least a fifth of the largest."""
    values, places = panel.values, np.arange(1, len(panel.values) + 1)
    if panel.spread is not None:
        ax.vlines(places, *_band(values, panel.spread), color="#cce3f0", lw=2.5, label="95% band")
    ax.axhline(0, color=BLUE, alpha=opacity, lw=0.6)
    ax.vlines(places, 0, values, color=BLUE, alpha=opacity, lw=0.8)
    dots = 5 * np.abs(values) >= np.abs(values).max()
    ax.plot(places, values, "o", markevery=dots, ms=3, color=BLUE, alpha=opacity, label="estimate")


def _draw_spectrum(report: Report, ax: Axes) -> None:
    values, edge = report["eigenvalues"], report["noise_edge"]
    colours = np.where(values > edge, BLUE, "0.45")
    ax.scatter(np.arange(1, len(values) + 1), values, s=10 if len(values) > 30 else 24, c=colours)
    ax.axhline(edge, color="0.45", ls="--", lw=0.8, label="the noise's edge")
    ax.set(title="Spectrum", xlabel="rank", ylabel="eigenvalue over noise")
    ax.set_yscale("log" if values[0] > LINEAR_RATIO_MAX * edge else "linear")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.legend(fontsize=REMARK_SIZE)


def _draw_scores(scores: Floats, doubtful: bool, ax: Axes) -> None:
    """One component's against the sample's number, or else the second's against the first's."""
    stride = math.ceil(len(scores) / DOTS_MAX)
    if scores.shape[1] > 1:
        across, up, labels = scores[:, 0], scores[:, 1], ("component 1", "component 2")
    else:
        across, up, labels = np.arange(1.0, len(scores) + 1), scores[:, 0], ("sample", "strength")
    colour = "0.45" if doubtful else BLUE
    ax.scatter(across[::stride], up[::stride], s=8, color=colour, alpha=0.5, lw=0)
    title = "Scores" + f" of 1 sample in {stride}" * (stride > 1)
    ax.set(title=title, xlabel=labels[0], ylabel=labels[1])


def _remarks(report: Report, inches: float) -> str:
    """The basis, the noise model unless it is the plain one, and every warning."""
    noise, missing = report.get("noise_summary", "white"), report.get("missing_cells", 0)
    remarks = []
    if "basis" in report:
        span = "only the spikes' span is known, and predicted cosines are with it"
        meaning = span if _predicts_span(report) else "each component is one spike"
        remarks.append(f"The basis is {report['basis']}: {meaning}")
    remarks += [f"Noise: {noise}"] * (noise != "white")
    remarks += [f"Missing cells: {missing:.0f}"] if missing else []
    remarks += [f"Warning: {message}" for message in report.get("warnings", ())]
    # A letter averages 0.53 of its size.
    letters = max(30, int(72 * inches / (0.53 * REMARK_SIZE)))
    lines = (
        textwrap.fill(remark, letters, subsequent_indent="  ", break_on_hyphens=False)
        for remark in remarks
    )
    return literal("\n".join(lines))
