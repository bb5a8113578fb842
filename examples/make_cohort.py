"""Writes the synthetic cohort of examples/data, in which a treatment's true rate ratio is 0.7.

The rate of admissions rises steeply with frailty and then levels off. Frail patients are treated
more often, and each clinic has a rate of its own.
"""

from pathlib import Path

import numpy as np

rng = np.random.default_rng(0)
patients, clinics = 1500, 40
clinic = rng.integers(1, clinics + 1, patients)
age, weight = rng.normal(70, 8, patients).round(), rng.normal(75, 12, patients).round(1)
walk = rng.gamma(9, 0.1, patients).round(2)
stage = rng.choice([1, 2, 3], patients, p=[0.5, 0.3, 0.2])
frailty = 0.07 * (age - 70) - 2 * (walk - 0.9) + np.array([-0.3, 0.1, 0.6])[stage - 1]
treated = rng.random(patients) < 1 / (1 + np.exp(1.5 - 1.5 * frailty))
log_years = np.log(rng.uniform(0.5, 5, patients)).round(3)
log_rate = 1.2 * np.tanh(1.2 * frailty) + np.log(0.7) * treated - 0.5
admissions = rng.poisson(np.exp(log_rate + log_years + rng.normal(0, 0.2, clinics + 1)[clinic]))

np.savetxt(
    Path(__file__).parent / "data/cohort.csv",
    np.c_[clinic, age, weight, walk, stage, treated, log_years, admissions],
    "%g",
    ",",
    header="clinic,age,weight,walking_speed,stage,treated,log_years,admissions",
    comments="",
)
