"""Tables with a known truth, for the tests of the table fit."""

import csv

import numpy as np
from helpers import planted

EFFECTS = {"north": 0.0, 'the "east", <b>': 1.0, "=süd": -1.0}


def draw(seed, rows, columns, link, noise=0.1):
    rng = np.random.default_rng(seed)
    x, truth = rng.standard_normal((rows, columns)), rng.standard_normal(columns)
    truth /= np.linalg.norm(truth)
    return x, link(x @ truth) + noise * rng.standard_normal(rows), truth


def fit(x, y, *flags):
    np.save("table.npy", np.c_[x, y])
    return planted("index", "table.npy", "--target", "y", *flags)


def save(path, columns):
    with open(path, "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def fit_named(columns, *flags):
    """Also writes model.json."""
    return planted("index", save("named.csv", columns), "--target y --out model.json", *flags)


def predict(columns):
    return planted("predict model.json", save("new.csv", columns))


def named(x, y, **more):
    return {**{f"x{j + 1}": column for j, column in enumerate(x.T)}, **more, "y": y}


def survey(rows=300):
    rng = np.random.default_rng(0)
    dose, age, site = (
        rng.standard_normal(rows),
        rng.uniform(20, 60, rows),
        rng.choice(list(EFFECTS), rows),
    )
    index = dose + (age - 40) / 20 + np.array([EFFECTS[name] for name in site])
    return {
        "Dose mg": list(dose),
        "age": list(age),
        "site": list(site),
        "y": list(np.sin(index) + 0.05 * rng.standard_normal(rows)),
    }
