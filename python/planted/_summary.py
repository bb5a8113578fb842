"""A table fit, in words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

_COLUMNS = (
    "marginal_effect marginal_lower marginal_upper "
    "direction std_error direction_per_sd lower_per_sd upper_per_sd"
).split()
_LINEAR = "effect std_error lower upper p_value ratio ratio_lower ratio_upper".split()


def _shown(table: pd.DataFrame) -> str:
    return table.to_string(float_format="{:.4g}".format, max_rows=40)


@dataclass(frozen=True, repr=False)
class Summary:
    finding: str
    coefficients: pd.DataFrame
    notes: list[str]
    linear: pd.DataFrame | None = None
    terms: pd.DataFrame | None = None

    def __repr__(self) -> str:
        parts = self.linear, self.coefficients, self.terms
        tables = [_shown(table) for table in parts if table is not None]
        return "\n\n".join([self.finding, *tables, "\n".join(self.notes)])


def finding(report: Mapping[str, Any]) -> str:
    """A stream's report has no sentence, and nor has one that release 0.1 pickled."""
    return report.get("finding", report.get("verdict", "untested").replace("_", " ").capitalize())


def _table(report: Mapping[str, Any], keys: list[str], prefix: str = "") -> pd.DataFrame:
    """A vector that was withheld is a single NaN."""
    given = (key for key in keys if hasattr(report.get(prefix + key), "shape"))
    return pd.DataFrame({key: report[prefix + key] for key in given}, report[f"{prefix}columns"])


def summarise(report: Mapping[str, Any]) -> Summary:
    figures = {
        "R^2": report.get("r2", math.nan),
        "R^2 of the linear model": report.get("r2_linear", math.nan),
        "R^2 on held-out rows": report.get("r2_held_out", math.nan),
        "R^2 of the linear model on held-out rows": report.get("r2_linear_held_out", math.nan),
        "Recent mean squared error": report.get("loss", math.nan),
    }
    notes = [f"{name}: {value:.3f}" for name, value in figures.items() if not math.isnan(value)]
    notes += [f"Link: {report['link']}; rows used: {report['rows']}"]
    notes += [f"Warning: {message}" for message in report["warnings"]]
    linear = None
    if "linear_columns" in report:
        linear = _table(report, _LINEAR, "linear_").rename_axis(columns=report["linear_measure"])
    if "terms" not in report:
        return Summary(finding(report), _table(report, _COLUMNS), notes, linear)
    columns = _table(report, _COLUMNS[:3])
    if report["identified"] != "predictions":
        for k, weights in enumerate(report["directions_per_sd"]):
            columns[f"index_{k + 1}_per_sd"] = weights
    shares = {"share": report["term_share"], "freedom": report["term_freedom"]}
    return Summary(finding(report), columns, notes, linear, pd.DataFrame(shares, report["terms"]))
