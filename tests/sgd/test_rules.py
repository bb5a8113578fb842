"""Each update rule against reference values from a separate implementation of its chain and ODE."""

import numpy as np
import pytest
from helpers import planted, refusal

H3 = "--link hermite3"
REUSE = f"{H3} --student=-tanh(t) --loss correlation"
TRANSFORM = f"{H3} --student=-t --loss correlation --label-transform tanh(3*t)"
TRIALS = 256

# The setting, d, the start (None is 2/sqrt(d)), the drift's step, the ODE's steps to overlap 0.5,
# and the median steps of 256 runs.
REFERENCE = [
    (f"{H3} --inputs sphere", 200, 0.211, 4.14e-6, 1.484e5, 1.482e5),
    (H3, 200, None, 2.71e-6, 3.664e5, 3.682e5),
    ("--link hermite:0,0.001,0,1", 200, None, 2.71e-6, 3.666e5, 3.683e5),
    ("--link hermite2", 1000, None, 2.08e-5, 3.028e4, 3.024e4),
    ("--link 10*(t^2-1) --student hermite2", 100, None, 3.53e-5, 569, 571),
    (H3, 100, None, 7.57e-6, 8.10e4, 7.93e4),
    (f"{H3} --batch 16", 100, None, 1.21e-4, 5065, 5094),
    (f"{H3} --batch 256", 100, None, 1.94e-3, 316, 318),
    (REUSE, 100, None, 2.41e-4, None, 1.55e4),
    (REUSE, 200, None, 8.49e-5, None, 7.39e4),
    (f"{REUSE} --reuse", 100, None, 8.37e-4, 2210, 2050),
    (f"{REUSE} --reuse", 200, None, 4.14e-4, 5198, 4990),
    (f"{REUSE} --reuse", 1000, None, 8.22e-5, 3.066e4, 3.035e4),
    (f"{REUSE} --reuse", 10000, None, 8.21e-6, 3.296e5, 3.290e5),
    (f"{H3} --loss correlation", 100, None, 8.87e-5, None, 6960),
    (f"{H3} --loss correlation", 400, None, 2.27e-5, None, 6.89e4),
    (f"{H3} --smoothing auto", 100, None, 9.93e-5, 3390, 3480),
    (f"{H3} --smoothing auto", 400, None, 2.22e-5, 3.075e4, 3.172e4),
    (f"{H3} --smoothing auto", 1600, None, 5.17e-6, 2.296e5, 2.215e5),
    (TRANSFORM, 1000, None, 1.04e-4, 6279, 6287),
]


def assert_median_is(times, reference):
    """Within three standard errors of the gap, if the reference is as noisy as 256 such runs."""
    times = np.array([np.inf if time is None else time for time in times])
    reach = 3 * 0.5 * np.sqrt(1 / len(times) + 1 / TRIALS)
    low, high = np.quantile(times, [0.5 - reach, 0.5 + reach], method="nearest")
    assert low <= reference <= high < 1.3 * reference


@pytest.mark.parametrize(("setting", "dim", "start", "step", "predicted", "simulated"), REFERENCE)
def test_steps_and_times_are_the_reference_ones(setting, dim, start, step, predicted, simulated):
    setting += f" --dim {dim} --start-overlap {start or 2 / dim**0.5} --step-rule drift"
    plan = planted("plan sgd", setting)
    assert plan["step"] == pytest.approx(step, rel=0.01)
    assert plan["hitting_time"] == pytest.approx(
        predicted or simulated, rel=0.01 if predicted else 0.15
    )
    trials = TRIALS if simulated < 1e5 else 64
    run = planted("sgd", setting, f"--trials {trials} --stop weak --steps", round(1.5 * simulated))
    assert run["predicted_hitting_time"] == pytest.approx(plan["hitting_time"])
    assert_median_is(run["hitting_time"], simulated)


@pytest.mark.parametrize("engine", ["full", "reduced"])
@pytest.mark.parametrize(
    ("setting", "reference"),
    [
        (f"{H3} --dim 20 --batch 32 --step 2e-3 --start-overlap 0.3", 148.5),
        (f"{REUSE} --reuse --dim 100 --step 8.37e-4 --start-overlap 0.2", 2088),
        (f"{H3} --smoothing auto --dim 50 --step 2.11e-4 --start-overlap 0.2828", 963),
    ],
)
def test_both_engines_take_the_reference_times(setting, reference, engine):
    run = planted("sgd", setting, "--trials 512 --stop weak --steps 4000 --engine", engine)
    assert_median_is(run["hitting_time"], reference)


def test_reuse_leaves_the_equator():
    run = planted("sgd", REUSE, "--reuse --dim 1000 --start-overlap 0 --stop weak --trials 256")
    assert_median_is(run["hitting_time"], 3.349e4)


NOISY = "sgd --link tanh --dim 100 --label-noise 1 --start-overlap 0.2 --trials 128"


@pytest.mark.parametrize("engine", ["full", "reduced"])
@pytest.mark.parametrize(
    ("steps", "predicted", "error"),
    [("--step 1e-3", 0.9467, 3e-3), ("--step 2e-3 --schedule 1/(1+t/2000)", 0.99556, 2e-4)],
)
def test_label_noise_leaves_a_plateau_that_a_schedule_lowers(steps, predicted, error, engine):
    run = planted(NOISY, steps, "--steps 50000 --records 2 --engine", engine)
    assert run["predicted_trajectory"][-1] == pytest.approx(predicted, abs=error / 10)
    assert np.mean(run["final_overlap"]) == pytest.approx(predicted, abs=error)
    assert any("holds runs at about overlap 0.947" in text for text in run["warnings"]) == (
        "schedule" not in steps
    )


def test_the_default_steps_allow_for_label_noise():
    run = planted(NOISY, "--steps 3e5")
    assert (run["step"], run["later_step"]) == pytest.approx((1.12e-3, 2.49e-5), rel=0.01)
    assert (run["step_rule"], run["recovered"], run["warnings"]) == ("drift", 1, [])
    assert planted(NOISY, "--steps 3e4 --step-rule paper")["recovered"] == 0


def test_the_default_steps_survive_a_nearly_cancelled_coefficient():
    setting = f"{H3} --inputs sphere --dim 300"
    plan = planted("plan sgd", setting)
    task = f"sgd {setting} --stop weak --start-overlap {plan['start_overlap']} --steps 1e6"
    assert plan["information_exponent"] == 1
    assert planted(task)["median_hitting_time"] == pytest.approx(plan["hitting_time"], rel=0.15)
    assert planted(task, "--step-rule paper")["warnings"]


def test_recovery_is_signed_unless_the_link_is_even():
    task = "sgd --dim 20 --start-overlap=-0.9 --steps 20000 --step 1e-4 --trials 4 --link"
    trapped, even = planted(task, "hermite:0,0,1,0.2"), planted(task, "hermite2")
    assert max(trapped["final_overlap"] + even["final_overlap"]) < -0.9
    assert (trapped["recovery"], trapped["recovered"]) == ("signed", 0)
    assert trapped["hitting_time"] == [None] * 4 and "opposite" in trapped["warnings"][-1]
    assert (even["recovery"], even["recovered"], even["hitting_time"]) == ("unsigned", 1, [0] * 4)
    assert planted(task, "hermite:0,0,1,0.2 --recovery unsigned")["hitting_time"] == [0] * 4


@pytest.mark.parametrize(
    ("setting", "warning"),
    [
        (f"{H3} --student tanh --loss correlation --reuse", "no step works"),
        (f"{H3} --reuse --step 1e-5", "slope has no bound"),
        ("--link hermite2", "so raise --steps"),
    ],
)
def test_a_run_that_cannot_succeed_says_why(setting, warning):
    assert warning in planted("sgd --dim 100 --steps 50", setting)["warnings"][0]


def test_runs_that_heavy_tails_throw_back_are_reported():
    task = "sgd --link hermite2 --dim 30 --inputs student:5"
    wild, clipped = planted(task), planted(task, "--clip 0.05")
    assert "fell back" in wild["warnings"][0] and wild["recovered"] < 0.5
    assert clipped["median_counted_overlap"] > 0.99 and not clipped["warnings"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("--link t --schedule 1-t/10", "--schedule must be a number of 0 or more"),
        ("--link t --look-ahead 0.1", "only with --reuse"),
        ("--link t --smoothing wide", "takes auto, or a number"),
        ("--link t --step 0.1 --step-rule drift", "either"),
        ("--link hermite2 --student t", "share no polynomial component"),
        ("--link sign", "no slope to follow"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(setting, cause):
    assert cause in refusal(2, "sgd --dim 10 --steps 100", setting)
