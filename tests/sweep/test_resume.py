"""However a sweep is split or cut short, it ends with the same files."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import BUILD, DATA, on_ranks, planted, refusal, with_small_disk

SPECS = {
    "sgd": {
        "trials": 70,
        "fixed": {"link": "hermite2", "steps": 4000},
        "grid": {"dim": [10, 60, 300], "inputs": ["gaussian", "cube"]},
    },
    "spike": {"trials": 5, "fixed": {"network": "4,30,80"}, "grid": {"samples": [40, 3000]}},
    "index": {"trials": 4, "fixed": {"dim": 4, "samples": 99}, "grid": {"link": ["tanh", "t^2"]}},
    "two-layer": {
        "trials": 40,
        "fixed": {"teacher": "z1*z2", "steps": 200, "records": 3},
        "grid": {"dim": [6, 30], "engine": ["full", "reduced"]},
    },
    "phase-retrieval": {"trials": 4, "fixed": {"dim": 20}, "grid": {"ratio": [0.4, 2]}},
}


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def reference(experiment="sgd"):
    Path("spec.json").write_text(json.dumps({"experiment": experiment, **SPECS[experiment]}))
    planted("sweep spec.json --out whole --threads 1")
    return files("whole")


@pytest.mark.parametrize("experiment", SPECS)
def test_threads_ranks_and_shards_give_the_same_bytes(experiment):
    whole = reference(experiment)
    total = planted("sweep spec.json --out threads --threads 2")["trials_run"]
    done = on_ranks(3, "sweep spec.json --out ranks")
    assert json.loads(done.stdout)["trials_run"] == total, done.stderr
    shares = [planted(f"sweep spec.json --out shards --shard {i}/3")["trials_run"] for i in (3, 1)]
    assert "unfinished" in refusal(1, "sweep spec.json --out shards --merge")
    shares.append(planted("sweep spec.json --out shards --shard 2/3")["trials_run"])
    assert sum(shares) == total and min(shares) > 0
    assert planted("sweep spec.json --out shards --merge")["trials_run"] == 0
    assert files("threads") == files("ranks") == files("shards") == whole


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_sweep_resumes(ending):
    whole = reference()
    running = subprocess.Popen([BUILD / "planted", "sweep", "spec.json", "--out", "cut"])
    while (
        running.poll() is None
        and b"".join(map(Path.read_bytes, Path().glob("cut/journal-*"))).count(b"\n") < 20
    ):
        time.sleep(0.001)
    running.send_signal(ending)
    assert running.wait() == -ending
    report = planted("sweep spec.json --out cut")
    assert report["trials_resumed"] > 0 and report["trials_run"] > 0
    assert files("cut") == whole


@pytest.mark.parametrize("room", [50, 3001, 40000])
def test_a_sweep_resumes_after_a_full_disk(room):
    whole = reference()
    done = with_small_disk(room, "sweep spec.json --out cut")
    assert done.returncode == 1 and "cannot write" in done.stderr
    planted("sweep spec.json --out cut")
    assert files("cut") == whole


def test_a_damaged_line_is_run_again():
    whole = reference()
    Path("whole/journal.txt").write_bytes(whole["journal.txt"].replace(b" 3fe", b" 3fd", 1)[:-5])
    assert 0 < planted("sweep spec.json --out whole")["trials_run"] <= 32
    assert files("whole") == whole


def test_only_the_same_spec_may_use_a_folder():
    whole = reference()
    assert "different spec" in refusal(1, "sweep spec.json --out whole --seed 1")
    spec = json.loads(Path("spec.json").read_text())
    Path("other.json").write_text(json.dumps({**spec, "trials": 71}))
    assert "different spec" in refusal(1, "sweep other.json --out whole")
    assert files("whole") == whole
    retyped = json.dumps({**spec, "plot": {"y": "recovered"}}, indent=3).replace("4000", "4e3")
    Path("other.json").write_text(retyped, encoding="utf-8-sig")
    assert planted("sweep other.json --out whole")["trials_run"] == 0


@pytest.mark.parametrize("name", ["sweep_v1", "sweep_v2"])
def test_a_stored_sweep_opens_whole(name):
    shutil.copytree(DATA / name, "stored")
    Path("stored/trials.csv").unlink()
    assert planted("sweep stored/spec.json --out stored")["trials_run"] == 0
    assert Path("stored/trials.csv").read_text() == (DATA / name / "trials.csv").read_text()


def test_an_unfinished_version_1_sweep_keeps_its_rules():
    """Under this label noise, the paper's steps stop short of what today's reach."""
    shutil.copytree(DATA / "sweep_v1_noisy", "stored")
    stored = np.genfromtxt("stored/trials.csv", delimiter=",", names=True)
    lines = Path("stored/journal.txt").read_text().splitlines(keepends=True)
    Path("stored/journal.txt").write_text("".join(lines[:2]))
    report = planted("sweep stored/spec.json --out stored")
    assert report["trials_run"] > 0 and "that release's rules" in report["warnings"][0]
    planted("sweep stored/spec.json --out fresh")
    resumed, fresh = (
        np.genfromtxt(f"{name}/trials.csv", delimiter=",", names=True)
        for name in ("stored", "fresh")
    )
    assert resumed["final_overlap"] == pytest.approx(stored["final_overlap"], abs=1e-4)
    assert min(fresh["final_overlap"]) > 0.99 > np.median(stored["final_overlap"])


def test_two_processes_may_share_a_folder():
    whole = reference("sgd")
    command = [
        BUILD / "planted",
        *["sweep", "spec.json", "--out", "both", "--threads", "1", "--json"],
    ]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    counts = sorted(json.loads(run.communicate()[0])["trials_run"] for run in runs)
    assert counts == [0, 420] and files("both") == whole


def test_changed_external_weights_are_another_sweep():
    for ending in ("", ".data"):
        shutil.copyfile(DATA / f"onnx/dcgan.dynamo.onnx{ending}", f"dcgan.dynamo.onnx{ending}")
    fixed = {"prior": "dcgan.dynamo.onnx", "samples": 20, "method": "pca"}
    Path("spec.json").write_text(json.dumps({"experiment": "spike", "trials": 1, "fixed": fixed}))
    planted("sweep spec.json --out study")
    assert planted("sweep spec.json --out study")["trials_run"] == 0
    weights = Path("dcgan.dynamo.onnx.data")
    weights.write_bytes(bytes(4) + weights.read_bytes()[4:])
    assert "changed" in refusal(1, "sweep spec.json --out study")
