"""A linear link beside R's lm and glm, with the HC3 sandwich, or CR3 for groups."""

import json

import pytest
from helpers import DATA, planted

CASES = json.loads((DATA / "glm_reference.json").read_text())
FLAGS = {"weights": "--weights w", "offset": "--offset log_years", "groups": "--groups clinic"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['family']} {case['design']}")
@pytest.mark.parametrize("linear", ["", "--linear treated"])
def test_coefficients_and_errors_are_those_of_r(case, linear):
    report = planted(
        "index",
        DATA / "glm_table.csv",
        f"--target {case['target']} --family {case['family']} --link linear {linear}",
        "--columns treated,age,dose,stage --factors stage",
        *(FLAGS[word] for word in case["design"].split()),
    )
    names = ["intercept", *report.get("linear_columns", []), *report["columns"]]
    order = list(map(names.index, ["intercept", "treated", "age", "dose", "stage=10", "stage=30"]))
    values = [report["intercept"], *report.get("linear_effect", []), *report["coefficient"]]
    errors = [
        report["intercept_std_error"],
        *report.get("linear_std_error", []),
        *report["coefficient_std_error"],
    ]
    for j, value, error in zip(order, case["coefficients"], case["std_errors"], strict=True):
        assert values[j] == pytest.approx(value, abs=1e-3 * error)
        assert errors[j] == pytest.approx(error, rel=1e-4)
