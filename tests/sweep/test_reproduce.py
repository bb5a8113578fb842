"""The papers' claims hold, and fail once their setting is spoilt."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import DATA, execute, planted, refusal


@pytest.mark.parametrize(
    "name", ["gegenbauer", "conjecture", "trajectories", "reuse", "phase-retrieval", "two-layer"]
)
def test_the_papers_claims_hold(name):
    claims = planted("reproduce", name, "--quick --format svg")["claims"]
    assert claims and all(claim["held"] for claim in claims)
    assert b"<svg" in Path(f"figures-quick/{name}.svg").read_bytes()


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("conjecture", "steps=30"),
        ("trajectories", "steps=300"),
        ("hitting-times", "steps=30"),
        ("reuse", "steps=3000"),
        ("phase-retrieval", "dim=8"),
        ("two-layer", "steps=1200"),
    ],
)
def test_a_claim_that_fails_sets_the_exit_status(name, setting):
    done = execute("reproduce", name, "--quick --json --set", setting)
    assert done.returncode == 1 and "did not hold" in done.stderr
    assert not json.loads(done.stdout)["claims"][0]["held"]
    assert Path(f"figures-quick-changed/{name}.png").exists()


def test_warnings_about_the_step_are_shown():
    done = execute("reproduce trajectories --quick --set steps=300")
    assert "critical step" in done.stdout + done.stderr


def test_an_earlier_releases_figure_is_kept():
    shutil.copytree(DATA / "sweep_v1", "figures-quick/two-layer")
    assert "moved to" in planted("reproduce two-layer --quick")["warnings"][0]
    assert Path("figures-quick/two-layer-v1/trials.csv").exists()


def test_a_setting_needs_one_figure():
    assert "for one figure" in refusal(2, "reproduce all --set dim=5")
