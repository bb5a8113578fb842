"""Two-layer students, against reference values and the closed form for erf units."""

import numpy as np
import pytest
from helpers import planted, refusal
from scipy.integrate import solve_ivp

TEACHER = "--teacher erf(z1/sqrt(2))+erf(z2/sqrt(2))"
START = f"{TEACHER} --start-overlap 0.1,0.05 --records 21"
TIMES = [1, 5, 15, 20]  # the records after 5 d, 25 d, 75 d and 100 d steps


def test_the_ode_gives_the_reference_risks():
    plan = planted("plan two-layer", START, "--dim 1e6 --steps 1e8")
    assert plan["step"] == 0.5e-6 and plan["prediction_error"] < 0.01
    expected = [0.04994, 0.03685, 0.002437, 2.931e-4]
    assert np.take(plan["predicted_risk"], TIMES) == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize(
    ("engine", "dim", "trials", "means", "errors"),
    [
        ("reduced", 10000, 16, [0.04995, 0.03690, 0.002474, 2.974e-4], [11e-5, 8e-5, 24e-6, 3e-6]),
        ("reduced", 100, 200, [0.04993, 0.03704, 0.00283, 3.52e-4], [36e-5, 28e-5, 1e-4, 14e-6]),
        ("full", 100, 200, [0.05036, 0.03696, 0.00270, 3.25e-4], [37e-5, 25e-5, 1e-4, 13e-6]),
    ],
)
def test_runs_give_the_reference_risks(engine, dim, trials, means, errors):
    flags = f"--dim {dim} --steps {100 * dim} --trials {trials} --engine {engine} --no-predict"
    risks = np.array(planted("two-layer", START, flags)["trajectory"])[TIMES].mean(1)
    assert np.all(np.abs(risks - means) < 3 * np.sqrt(2) * np.array(errors))


def erf_risk(overlaps, gram, outputs):
    """E erf(u / sqrt 2) erf(v / sqrt 2) is an arcsine (Saad and Solla)."""
    covariance = np.block([[gram, overlaps], [overlaps.T, np.eye(2)]])
    scale, signs = np.sqrt(1 + np.diag(covariance)), np.r_[outputs, -1, -1]
    return 2 / np.pi * signs @ np.arcsin(covariance / np.outer(scale, scale)) @ signs


@pytest.mark.parametrize("engine", ["full", "reduced"])
def test_the_final_weights_have_the_final_risk(engine):
    flags = "--dim 30 --units 3 --output-weights 1,-0.5 --output-step 0.01 --steps 300 --trials 5"
    run = planted("two-layer", TEACHER, flags, "--no-predict --engine", engine)
    keys = ("final_overlaps", "final_gram", "final_output_weights", "final_risk")
    for overlaps, gram, outputs, risk in zip(*(run[key] for key in keys), strict=True):
        exact = erf_risk(np.reshape(overlaps, (3, 2)), np.reshape(gram, (3, 3)), outputs)
        assert risk == pytest.approx(exact, rel=0.02) and outputs[1] != -0.5


def test_a_linear_unit_with_a_trained_output_and_label_noise():
    def rates(_, state):
        m, p, v = state
        risk = (v * m - 2) ** 2 + v * v * p
        return [
            -0.2 * v * (v * m - 2),
            0.04 * v * v * (risk + 1) - 0.4 * v * v * p,
            -0.6 * (v * (m * m + p) - 2 * m),
        ]

    m, p, v = solve_ivp(rates, (0, 8), [0.1, 0.25, 1], t_eval=range(9), rtol=1e-9).y
    flags = "--teacher 2*z1 --activation t --dim 1e4 --step 1e-5 --output-step 3e-5 --label-noise 1"
    run = planted("two-layer", flags, "--start-overlap 0.1 --steps 8e4 --records 9")
    assert run["predicted_risk"] == pytest.approx((v * m - 2) ** 2 + v * v * p, rel=0.002)
    assert run["median_trajectory"] == pytest.approx(run["predicted_risk"], rel=0.03)


@pytest.mark.parametrize("engine", ["full", "reduced"])
def test_a_trial_depends_on_the_seed_and_its_number_alone(engine):
    task = f"two-layer {TEACHER} --dim 21 --steps 500 --no-predict --engine {engine}"
    many = planted(task, "--trials 37 --threads 2")
    assert many == planted(task, "--trials 37 --threads 1")
    assert many["final_risk"][30:33] == planted(task, "--trials 3 --first-trial 31")["final_risk"]
    assert len(set(many["final_risk"])) == 37


def test_a_diverging_student_is_reported():
    run = planted("two-layer --teacher z1*z2 --activation square --dim 20 --step 1 --trials 2")
    assert run["final_risk"] == [None, None] and run["predicted_final_risk"] is None
    assert len(run["warnings"]) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--teacher t", "z1"),
        ("--teacher log(z1)", "undefined"),
        ("--teacher z1+z8", "at least the indices and the units"),
        ("--teacher z1+z2 --start-overlap 1,2,3", "or all 4"),
        ("--teacher z1 --output-weights one", "not 'one'"),
    ],
)
def test_mistakes_are_named(flags, cause):
    assert cause in refusal(2, "two-layer --dim 10", flags)
