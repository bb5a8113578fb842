"""The reduced engine against the full one."""

import numpy as np
import pytest
from helpers import planted, refusal

TRIALS, DIM, STEP, STEPS = 3000, 12, 0.006, 1500
EARLY = 1  # of 31 records: step 50, when most runs are still searching
# The Kolmogorov-Smirnov distance that equal laws pass once in a thousand tries.
CHANCE_DISTANCE = np.sqrt(-np.log(0.0005) / TRIALS)


def distance(a, b):
    grid = np.r_[a, b]
    below = [np.searchsorted(np.sort(sample), grid, "right") for sample in (a, b)]
    return np.abs(below[0] - below[1]).max() / TRIALS


def engine(name, law):
    report = planted(
        f"sgd --link hermite2 --inputs {law} --dim {DIM} --step {STEP} --steps {STEPS}",
        f"--trials {TRIALS} --records 31 --engine {name}",
    )
    assert report["engine"] == name
    return [time or STEPS * (time is None) for time in report["hitting_time"]], report[
        "trajectory"
    ][EARLY]


def chain(law, broken):
    """The chain in NumPy. The broken one forgets that the other coordinates dilute the overlap."""
    rng = np.random.default_rng(5)
    along = rng.standard_normal(TRIALS)
    m = np.abs(along) / np.sqrt(along**2 + rng.chisquare(DIM - 1, TRIALS))
    times, path = np.full(TRIALS, STEPS), []
    for step in range(STEPS):
        times[(np.abs(m) >= 0.5) & (times == STEPS)] = step
        path.append(m)
        (a, b), q = rng.standard_normal((2, TRIALS)), rng.chisquare(DIM - 2, TRIALS)
        if law == "sphere":
            scale = DIM / (a * a + b * b + q)
            a, b, q = a * np.sqrt(scale), b * np.sqrt(scale), q * scale
        o = np.sqrt(1 - m * m)
        c = 2 * STEP * (a * a - (m * a + o * b) ** 2) * a
        m = np.clip((m - c * o * b) / np.sqrt(1 + c * c * (b * b + (0 if broken else q))), -1, 1)
    return times, path[EARLY * STEPS // 30]


@pytest.mark.parametrize("law", ["gaussian", "sphere"])
def test_only_a_broken_chain_can_be_told_from_the_full_engine(law):
    full = engine("full", law)
    assert np.median(np.abs(full[1])) < 0.6
    for sound in (engine("reduced", law), chain(law, broken=False)):
        assert max(map(distance, full, sound)) < CHANCE_DISTANCE
    assert min(map(distance, full, chain(law, broken=True))) > CHANCE_DISTANCE


@pytest.mark.parametrize("law", ["ball", "student:9"])
def test_laws_with_a_random_radius_agree_too(law):
    assert max(map(distance, engine("full", law), engine("reduced", law))) < CHANCE_DISTANCE


def test_tiny_steps_at_a_huge_dimension_follow_the_differential_equation():
    """dm/dt = 2 step (1 - m^2), in moves far below float32's rounding."""
    report = planted("sgd --link linear --dim 1e6 --step 1e-9 --steps 100000 --start-overlap 0.5")
    assert np.mean(report["final_overlap"]) - 0.5 == pytest.approx(1.5e-4, rel=0.01)


def test_auto_reduces_only_where_that_is_exact():
    task = "sgd --link relu --dim 9 --steps 300"
    assert planted(task, "--trials 70 --threads 2") == planted(
        task, "--trials 70 --threads 1 --engine reduced"
    )
    assert (
        planted(task, "--inputs cube")["engine"]
        == planted(task, "--track-sparsity")["engine"]
        == "full"
    )
    assert "symmetric" in refusal(2, task, "--inputs cube --engine reduced")


def test_runs_stuck_on_an_axis_are_counted():
    task = "sgd --link hermite3 --dim 50 --step 1e-4 --steps 200000 --trials 32 --track-sparsity"
    cube, gaussian = planted(task, "--inputs cube --direction axis"), planted(task)
    assert "stuck on a coordinate axis" in cube["warnings"][0] and not gaussian["warnings"]
    assert np.all(np.array(cube["largest_sparsity"]) >= cube["final_sparsity"])
    assert np.mean(np.square(gaussian["final_sparsity"])) == pytest.approx(3 / 52, rel=0.1)
