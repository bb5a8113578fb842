"""Writes tests/data/glm_table.csv, and in glm_reference.json what R's lm and glm make of it.

It needs R with the packages sandwich and clubSandwich. The tests do not.
"""

import json
import subprocess
from pathlib import Path

import numpy as np

DATA = Path(__file__).resolve().parent.parent / "tests/data"
ROWS, CLINICS = 180, 24
FAMILIES = {
    "gaussian": ("level", "gaussian()"),
    "binomial": ("sick", "quasibinomial()"),
    "poisson": ("visits", "quasipoisson()"),
    "gamma": ("cost", "Gamma('log')"),
}
DESIGNS = ["", "weights", "offset", "groups", "weights offset groups"]


def write_table() -> None:
    rng = np.random.default_rng(15)
    clinic = np.sort(rng.integers(0, CLINICS, ROWS))[rng.permutation(ROWS)]
    age, dose = rng.normal(50, 12, ROWS), rng.gamma(3, 2, ROWS)
    stage, treated = rng.choice([2, 10, 30], ROWS), rng.random(ROWS) < age / 100
    log_years = rng.normal(0.5, 0.4, ROWS)
    value = (age - 50) / 30 - dose / 12 + (stage == 10) / 2 + treated / 2
    value += log_years + rng.normal(0, 0.3, CLINICS)[clinic]
    columns = {
        **{"age": age, "dose": dose, "stage": stage, "treated": treated, "clinic": clinic},
        **{"w": rng.lognormal(1, 0.6, ROWS), "log_years": log_years},
        "level": value + rng.normal(0, 0.3 + dose / 10),
        "sick": rng.logistic(size=ROWS) < value - 0.5,
        "visits": rng.poisson(np.exp(value) * rng.gamma(4, 1 / 4, ROWS)),
        "cost": 100 * np.exp(value) * rng.gamma(3, 1 / 3, ROWS),
    }
    table = np.column_stack(list(columns.values()))
    np.savetxt(DATA / "glm_table.csv", table, "%.6g", ",", header=",".join(columns), comments="")


def fit_in_r(family: str, design: str) -> dict[str, list[float]]:
    target, likelihood = FAMILIES[family]
    formula = f"{target} ~ treated + age + dose + factor(stage)"
    arguments = "".join(
        text
        for word, text in [("weights", ", weights = w"), ("offset", ", offset = log_years")]
        if word in design
    )
    fit = f"glm({formula}, {likelihood}, d{arguments}, control = list(epsilon = 1e-14, maxit = 99))"
    if family == "gaussian":
        fit = f"lm({formula}, d{arguments})"
    errors = (
        "clubSandwich::vcovCR(m, d$clinic, 'CR3')" if "groups" in design else "vcovHC(m, 'HC3')"
    )
    script = (
        f"library(sandwich); d <- read.csv('{DATA}/glm_table.csv'); m <- {fit};"
        f"cat(format(c(coef(m), sqrt(diag({errors}))), digits = 10))"
    )
    numbers = subprocess.check_output(["Rscript", "-e", script], text=True).split()
    coefficients, std_errors = np.array(numbers, float).reshape(2, -1).tolist()
    return {"coefficients": coefficients, "std_errors": std_errors}


if __name__ == "__main__":
    write_table()
    cases = (
        {
            "family": family,
            "target": FAMILIES[family][0],
            "design": design,
            **fit_in_r(family, design),
        }
        for family in FAMILIES
        for design in DESIGNS
    )
    (DATA / "glm_reference.json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")
