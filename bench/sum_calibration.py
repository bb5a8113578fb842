"""False findings and coverage, for sums of terms, priors on the direction and message passing."""

import tempfile
from pathlib import Path

import numpy as np
from common import heading, planted, row
from table_calibration import NOISE, Doubles, draw, fit, noisy, percent
from table_coverage import covered

DRAWS, EFFECT = 100, 0.4
FLEXIBLE = "--indices auto --input-transform auto"


def false_findings(folder: Path) -> None:
    heading(f"False findings in {DRAWS} draws", "rows x columns", "noise", "flags", "p < 0.05")
    for rows, columns, noise, flags in [
        (200, 5, "normal", FLEXIBLE),
        (200, 5, "lognormal", FLEXIBLE),
        (60, 64, "normal", "--structure smooth --shape 8x8"),
        (60, 64, "lognormal", "--structure smooth --shape 8x8"),
        (100, 40, "normal", ""),
    ]:
        tables = draw(rows, columns, NOISE[noise], draws=DRAWS)
        found = [fit(folder, table, flags)["p_value"] < 0.05 for table, _ in tables]
        row(f"{rows} x {columns}", noise, flags, percent(found))
    tables = draw(300, 5, noisy(np.tanh, 0.3), draws=DRAWS)
    more = [fit(folder, table, FLEXIBLE)["indices"] > 1 for table, _ in tables]
    row("300 x 5", "one index; a second is kept", FLEXIBLE, percent(more))


def two_ridges(x: Doubles) -> Doubles:
    return np.asarray(np.sin(x[:, 0] + x[:, 1]) + np.tanh(x[:, 1] - x[:, 2]) ** 2)


def coverage(folder: Path) -> None:
    heading(
        f"Coverage of 95% intervals for two ridge terms, in {DRAWS} draws of 600 x 4",
        *("family", "two were kept", "treatment", "effects", "prediction", "withheld"),
    )
    for family, inverse in (("gaussian", np.positive), ("poisson", np.exp)):
        outcomes = []
        for seed in range(DRAWS):
            rng = np.random.default_rng(seed)
            x = rng.standard_normal((600, 4))
            treated = 1.0 * (rng.logistic(size=600) < x[:, 1])
            mean, *moved = (
                inverse(1 + two_ridges(x + step) + EFFECT * treated)
                for step in [np.zeros(4), *1e-5 * np.eye(4)]
            )
            y, new = (
                rng.normal(mean, 0.4) if family == "gaussian" else 1.0 * rng.poisson(mean)
                for _ in range(2)
            )
            flags = f"--indices auto --linear x5 --family {family} --out {folder}/model.json"
            report = fit(folder, np.c_[x, treated, y], flags)
            outcomes.append(
                [
                    report["indices"] == 2,
                    covered(report, "linear_", EFFECT),
                    covered(report, "marginal_", np.mean(moved - mean, axis=1) / 1e-5),
                    covered(
                        planted("predict", folder / "model.json", folder / "table.npy"), "", new
                    ),
                ]
            )
        row(family, *map(percent, np.nanmean(outcomes, axis=0)), percent(np.isnan(outcomes).any(1)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        false_findings(Path(scratch))
        coverage(Path(scratch))
