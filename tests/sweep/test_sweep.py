"""What a sweep measures and writes, and how it reads its spec."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import DECODER, ROOT, execute, planted, refusal


def sweep(spec, folder="out"):
    Path("spec.json").write_text(json.dumps(spec))
    planted("sweep spec.json --out", folder)
    return [
        list(csv.DictReader(Path(folder, name).read_text().splitlines()))
        for name in ("trials.csv", "summary.csv")
    ]


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


def test_a_cell_is_the_sgd_command_under_the_cells_seed():
    fixed = {"link": "hermite2", "steps": 3000}
    grid = {"dim": [10, 300], "inputs": ["gaussian", "cube"]}
    trials, summary = sweep({"experiment": "sgd", "trials": 37, "fixed": fixed, "grid": grid})
    assert [(row["dim"], row["inputs"]) for row in summary] == [
        (dim, inputs) for dim in ("10", "300") for inputs in grid["inputs"]
    ]
    assert len({row["seed"] for row in summary}) == 4
    for cell in summary:
        flags = "--dim {dim} --inputs {inputs} --seed {seed}".format(**cell)
        alone = planted("sgd --link hermite2 --steps 3000 --trials 37", flags)
        overlaps = column([row for row in trials if row["cell"] == cell["cell"]], "final_overlap")
        assert overlaps.tolist() == alone["final_overlap"]
        reach = 2.0280940 * overlaps.std(ddof=1) / np.sqrt(37)  # Student's, on 36 degrees
        assert float(cell["final_overlap_mean_high"]) == pytest.approx(overlaps.mean() + reach)
        assert float(cell["final_overlap_median"]) == np.median(overlaps)


@pytest.mark.parametrize(
    "grid",
    [
        {"link": ["tanh", "relu", "gegenbauer2"]},
        {"inputs": ["gaussian", "sphere", "student:9"]},
        {"student": ["tanh", "sin"], "label-noise": [0, 0.5]},
        {"label-transform": ["t", "t^3"], "batch": [1, 4]},
        {"loss": ["square", "correlation"], "spike-strength": [0, 1]},
        {"reuse": [True], "look-ahead": [0.01, 0.02]},
        {"smoothing": ["0.5", "1"]},
    ],
    ids=" ".join,
)
def test_cells_that_share_integrals_keep_their_own_theory(grid):
    grid = {"dim": [20, 60, 70], "link": ["tanh"], **grid}
    fixed = {"steps": 1, "start-overlap": 0.2}
    _, summary = sweep({"experiment": "sgd", "trials": 1, "fixed": fixed, "grid": grid})
    for cell in summary:
        flags = [f"--{key}={cell[key]}".removesuffix("=true") for key in grid]
        alone = planted("plan sgd --start-overlap 0.2", *flags)
        assert float(cell["hitting_time_theory"]) == pytest.approx(alone["hitting_time"], rel=1e-12)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_theory_keeps_to_the_sweeps_threads(threads):
    fixed, grid = {"link": "relu", "steps": 1}, {"dim": [10, 100]}
    spec = {"experiment": "sgd", "trials": 1, "fixed": fixed, "grid": grid}
    Path("spec.json").write_text(json.dumps(spec))
    announce = {"OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "second thread: %n"}
    done = execute("sweep spec.json --out out --threads", threads, **announce)
    assert done.returncode == 0
    assert ("second thread: 1" in done.stdout + done.stderr) == (threads == 2)


@pytest.mark.parametrize("model", [{"samples": 1500}, {"samples": 6000}, {"model": "wigner"}])
def test_spike_trials_follow_their_theory(model):
    """The larger count of samples takes the route that draws only the covariance."""
    fixed = {"network": [5, 60, 300], "noise": 0.4 if "model" in model else 1, **model}
    spec = {"experiment": "spike", "trials": 30, "fixed": fixed, "grid": {"method": ["pca", "mm"]}}
    _, summary = sweep(spec)
    errors = column(summary, "error_median")
    assert errors == pytest.approx(column(summary, "error_theory"), rel=0.25)
    assert errors[1] < errors[0] / 4


@pytest.mark.parametrize("model", [{"samples": 120}, {"model": "wigner", "noise": 2}])
def test_noisy_spike_trials_follow_state_evolution(model):
    fixed, grid = {"network": [30, 120, 300], **model}, {"method": ["auto", "amp", "mean"]}
    _, summary = sweep({"experiment": "spike", "trials": 30, "fixed": fixed, "grid": grid})
    theory = column(summary, "cosine_theory")
    assert column(summary, "cosine_mean") == pytest.approx(theory, abs=0.03)
    assert theory[0] > theory[2] + 0.08
    errors = column(summary, "error_mean")[:2]
    assert errors == pytest.approx(column(summary, "error_theory")[:2], rel=0.2)


def test_table_fits_come_near_the_cramer_rao_bound():
    fixed = {"link": "tanh", "dim": 8, "label-noise": 0.2}
    spec = {"experiment": "index", "trials": 12, "fixed": fixed, "grid": {"samples": [200, 800]}}
    _, summary = sweep(spec)
    assert column(summary, "error_mean") == pytest.approx(column(summary, "error_theory"), rel=0.25)


def test_phase_retrieval_follows_the_reference_limits():
    grid = {"method": ["spectral", "gamp"], "ratio": [0.45, 0.8, 1, 1.12, 1.14, 1.5, 3]}
    spec = {"experiment": "phase-retrieval", "trials": 10, "fixed": {"dim": 1000}, "grid": grid}
    _, summary = sweep(spec)
    theory, found = (
        column(summary, f"squared_cosine_{name}").reshape(2, -1) for name in ("theory", "mean")
    )
    clear = [0, 1, 2, 5, 6]  # of the threshold for exact recovery
    expected = np.array([[0, 0.1258, 0.2060, 0.3703, 0.6262], [0, 0.216, 0.476, 1, 1]])
    assert theory[:, clear] == pytest.approx(expected, abs=0.002)
    assert theory[1, 3] < 0.85 and theory[1, 4] > 0.999
    assert found[0, clear] == pytest.approx(expected[0], abs=0.07)
    assert found[1, 2] > found[0, 2] + 0.1 and min(found[1, 5:]) > 0.99


def test_two_layer_cells_are_the_command_and_carry_its_ode():
    fixed = {"teacher": "tanh(z1)+tanh(z2)", "activation": "tanh", "start-overlap": [0.3, 0.2]}
    spec = {"experiment": "two-layer", "trials": 40, "fixed": fixed, "grid": {"dim": [300]}}
    trials, (cell,) = sweep(spec)
    flags = "--teacher tanh(z1)+tanh(z2) --activation tanh --start-overlap 0.3,0.2 --dim 300"
    alone = planted("two-layer", flags, "--trials 40 --seed", cell["seed"])
    assert column(trials, "hitting_time").tolist() == alone["hitting_time"]
    theory = float(cell["hitting_time_theory"])
    assert float(cell["hitting_time_median"]) == pytest.approx(theory, rel=0.1)


def test_rules_and_rows_are_settings():
    np.save("rows.npy", np.random.default_rng(0).standard_normal((200, 6)))
    fixed = {"link": "tanh", "data": "rows.npy", "steps": 50, "schedule": "1/(1+t/9)"}
    grid = {"batch": [1, 4], "input-noise": [0, 1]}
    trials, summary = sweep({"experiment": "sgd", "trials": 3, "fixed": fixed, "grid": grid})
    flags = "--link tanh --data rows.npy --steps 50 --schedule 1/(1+t/9) --batch 4 --input-noise 1"
    alone = planted("sgd", flags, "--trials 3 --seed", summary[-1]["seed"])
    assert column(trials[-3:], "final_overlap").tolist() == alone["final_overlap"]


def test_files_are_found_beside_the_spec_and_belong_to_its_identity():
    Path("study").mkdir()
    np.save("study/spike.npy", np.load(ROOT / "examples/data/garment.npy"))
    fixed = {"prior": str(DECODER), "spike": "spike.npy"}
    spec = {"experiment": "spike", "trials": 2, "fixed": fixed}
    Path("study/spec.json").write_text(json.dumps(spec))
    planted("sweep study/spec.json --out out")
    trials = csv.DictReader(Path("out/trials.csv").read_text().splitlines())
    assert min(column(list(trials), "cosine")) > 0.8
    np.save("study/spike.npy", np.ones(784))
    assert "different spec" in refusal(1, "sweep study/spec.json --out out")


def test_labels_stay_text():
    labels = ["=1+1", 'a "b", c', "<b>&"]
    fixed = {"link": "tanh", "dim": 5, "steps": 10}
    cases = [{"label": label} for label in labels]
    _, summary = sweep({"experiment": "sgd", "trials": 2, "fixed": fixed, "cases": cases})
    assert [row["label"] for row in summary] == ["'=1+1", *labels[1:]]


SGD = '"experiment": "sgd", "fixed": {"link": "tanh", "steps": 1e12}'


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("{" + SGD + ",}", "line 1, column"),
        ("[]", "JSON object"),
        ('{"trials": 2}', 'needs an "experiment"'),
        ("{" + SGD + ', "trails": 2}', 'no field "trails"'),
        ("{" + SGD + ', "grid": {"dims": [2]}}', 'no setting "dims"'),
        ("{" + SGD + ', "grid": {"dim": 5}}', "must be a list"),
        ("{" + SGD + ', "grid": {"dim": [5, 1]}}', "dim = 1: "),
        ("{" + SGD + ', "grid": {"dim": [5], "link": ["sin"]}}', "elsewhere too"),
        ("{" + SGD + ', "grid": {"dim": [5], "inputs": ["cube", "cub"]}}', "not 'cub'"),
        ("{" + SGD + ', "grid": {"dim": [5]}, "plot": {"y": "cosine"}}', "not 'cosine'"),
        ("{" + SGD + ', "grid": {"dim": [5]}, "version": 2}', "version"),
        ("{" + SGD + f', "grid": {{"dim": {[5] * 400}, "step": {[1] * 400}}}}}', "100000 cells"),
        ('{"experiment": "spike", "fixed": {"samples": 5}}', 'needs "network"'),
        ('{"experiment": "spike", "grid": {"network": ["5,9", "99999,99999"]}}', "at most"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_mistake_in_the_spec_is_named_before_any_work(spec, cause):
    Path("spec.json").write_text(spec)
    assert cause in refusal(2, "sweep spec.json --out out")
    assert not Path("out").exists()


def test_a_set_of_trials_can_be_extended_and_stopped_early():
    run = "sgd --link hermite2 --dim 20 --steps 20000"
    for engine in ("--engine full", "--engine reduced"):
        whole = planted(run, engine, "--trials 40")
        later = planted(run, engine, "--trials 15 --first-trial 26 --stop weak")
        assert later["hitting_time"] == whole["hitting_time"][25:]
        assert later["final_overlap"] != whole["final_overlap"][25:]
