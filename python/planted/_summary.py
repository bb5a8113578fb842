"""A table fit, in words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

_COLUMNS = "direction std_error direction_per_sd lower_per_sd upper_per_sd".split()


@dataclass(frozen=True, repr=False)
class Summary:
    finding: str
    coefficients: pd.DataFrame
    notes: list[str]

    def __repr__(self) -> str:
        table = self.coefficients.to_string(float_format="{:.4g}".format, max_rows=40)
        return "\n".join([self.finding, "", table, "", *self.notes])


def finding(report: Mapping[str, Any]) -> str:
    """A stream's report has no sentence, and nor has one that release 0.1 pickled."""
    return report.get("finding", report.get("verdict", "untested").replace("_", " ").capitalize())


def summarise(report: Mapping[str, Any]) -> Summary:
    vectors = {key: report[key] for key in _COLUMNS if hasattr(report.get(key), "shape")}
    figures = {
        "R^2": report.get("r2", math.nan),
        "R^2 of the linear model": report.get("r2_linear", math.nan),
        "R^2 on held-out rows": report.get("r2_held_out", math.nan),
        "Recent mean squared error": report.get("loss", math.nan),
    }
    notes = [f"{name}: {value:.3f}" for name, value in figures.items() if not math.isnan(value)]
    notes += [f"Link: {report['link']}; rows used: {report['rows']}"]
    notes += [f"Warning: {message}" for message in report["warnings"]]
    return Summary(finding(report), pd.DataFrame(vectors, report["columns"]), notes)
