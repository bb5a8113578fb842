"""A table fit, in words."""

import math
from dataclasses import dataclass

import pandas as pd

from ._results import Result

_COLUMNS = "direction std_error direction_per_sd lower_per_sd upper_per_sd".split()
_FINDINGS = {
    "found": "Found a direction, through a curved link",
    "linear_is_enough": "A linear model is enough: a curved link adds nothing clear",
    "needs_more_indices": "One direction explains a part, but the residuals show a second",
    "no_signal": "No signal: this direction is not a finding",
}


@dataclass(frozen=True, repr=False)
class Summary:
    finding: str
    coefficients: pd.DataFrame
    notes: list[str]

    def __repr__(self) -> str:
        table = self.coefficients.to_string(float_format="{:.4g}".format, max_rows=40)
        return "\n".join([self.finding, "", table, "", *self.notes])


def evidence(p_value: float, floor: float) -> str:
    return f"p < {floor:g}" if p_value < floor else f"p = {p_value:.2g}"


def summarise(report: Result) -> Summary:
    vectors = {key: report[key] for key in _COLUMNS if hasattr(report.get(key), "shape")}
    finding = f"A direction by {report['method']}, untested"
    if "verdict" in report:
        finding = f"{_FINDINGS[report['verdict']]} ({evidence(report['p_value'], 1e-4)})"
    figures = {
        "R^2": report.get("r2", math.nan),
        "R^2 of the linear model": report.get("r2_linear", math.nan),
        "R^2 on held-out rows": report.get("r2_held_out", math.nan),
        "Recent mean squared error": report.get("loss", math.nan),
    }
    notes = [f"{name}: {value:.3f}" for name, value in figures.items() if not math.isnan(value)]
    notes += [f"Link: {report['link']}; rows used: {report['rows']}"]
    notes += [f"Warning: {message}" for message in report["warnings"]]
    return Summary(
        f"{report['target']}: {finding}", pd.DataFrame(vectors, report["columns"]), notes
    )
