"""Python and the command line give the same numbers, and read each other's files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import planted
import pytest
from helpers import DATA, DECODER, ROOT
from helpers import planted as command

pytestmark = pytest.mark.filterwarnings("ignore::planted.PlantedWarning")


def assert_agree(result, report):
    del report["warnings"]
    for key, value in report.items():
        if value == []:
            assert len(result[key]) == 0, key
        elif np.array(value).dtype.kind == "U":
            assert result[key] == value, key
        else:
            # Each may have its own build of BLAS.
            np.testing.assert_allclose(result[key], np.array(value, float), 1e-9, 1e-12, True, key)


def test_experiments():
    runs = planted.sgd("hermite2", 20, inputs="cube", steps=3000, records=5, seed=4)
    assert_agree(
        runs,
        command("sgd --link hermite2 --dim 20 --inputs cube --steps 3000 --records 5 --seed 4"),
    )
    assert runs.to_frame().shape == (16, 4) and len(runs.plot().lines) == 17
    curves = planted.landscape("index", link="abs", dim=30)
    assert_agree(curves, command("landscape index --link abs --dim 30"))
    assert list(curves.to_frame()) == ["overlap", "loss", "drift", "step_noise"]
    surface = planted.landscape("spike", prior=planted.Prior.random([3, 20, 50]), points=9)
    assert_agree(surface, command("landscape spike --network 3,20,50 --points 9"))
    assert curves.plot().get_xlabel() == "overlap" and surface.plot().get_ylabel() == "across it"
    assert_agree(
        planted.plan("sgd", link="hermite3", dim=99), command("plan sgd --link hermite3 --dim 99")
    )
    assert_agree(planted.plan("spike", prior=DECODER), command("plan spike --prior", DECODER))


def test_rules_rows_and_students():
    np.save("rows.npy", rows := np.random.default_rng(0).standard_normal((60, 5)))
    runs = planted.sgd("tanh", data=rows, whiten=True, batch=3, reuse=True, steps=40)
    assert_agree(
        runs, command("sgd --link tanh --data rows.npy --whiten --batch 3 --reuse --steps 40")
    )
    flags = "two-layer --teacher z1*z2 --dim 20 --steps 99 --start-overlap 0.1,0.2,0.3,0.4"
    options = {"steps": 99, "start_overlap": [[0.1, 0.2], [0.3, 0.4]]}
    runs = planted.two_layer("z1*z2", 20, **options)
    assert_agree(runs, command(flags))
    assert list(runs.to_frame()) == ["final_risk", "hitting_time"]
    assert len(runs.plot().lines) == 18
    plan = planted.plan("two-layer", teacher="z1*z2", dim=20, **options)
    assert_agree(plan, command("plan", flags))
    assert [line.get_label() for line in plan.plot().lines] == ["ODE"]


def test_spikes_and_priors():
    examples = ROOT / "examples/data/spectra.npy"
    planted.Prior.fit(np.load(examples), seed=2).save("python.safetensors")
    command("prior fit", examples, "--seed 2 --out command.safetensors")
    assert Path("python.safetensors").read_bytes() == Path("command.safetensors").read_bytes()
    command("simulate spike --prior python.safetensors --seed 5 --out data.npy")
    data = planted.simulate("spike", prior="command.safetensors", seed=5).data
    assert np.array_equal(data, np.load("data.npy"))
    recovery = planted.SpikeRecovery("command.safetensors", random_state=3).fit(data)
    report = command("spike data.npy --prior python.safetensors --seed 3 --out y.npy")
    assert_agree(recovery.report_, {**report, "estimate": np.load("y.npy").tolist()})


def test_an_onnx_prior_is_saved_with_its_external_data():
    planted.Prior.load(DATA / "onnx/dcgan.dynamo.onnx").save("copy.onnx")
    command("prior sample copy.onnx --out samples.npy")
    expected = planted.Prior.load(DATA / "onnx/dcgan.dynamo.onnx").sample()
    assert np.array_equal(np.load("samples.npy").ravel(), expected.ravel())


def test_models():
    path = ROOT / "examples/data/airquality_raw.csv"
    frame = pd.read_csv(path)
    model = planted.SingleIndexRegressor().fit(frame.drop(columns="Ozone"), frame["Ozone"])
    frame.insert(len(frame.columns) - 1, "Ozone", frame.pop("Ozone"))  # where the estimator puts it
    frame.to_csv(path := Path("air.csv"), index=False)
    assert_agree(model.report_, command("index", path, "--target Ozone --out command.json"))
    model.save("python.json")
    expected = np.array(command("predict python.json", path)["prediction"], float)
    np.testing.assert_allclose(
        planted.SingleIndexRegressor.load("command.json").predict(frame), expected
    )


def test_sweeps():
    fixed = {"link": "tanh", "steps": 500, "label_noise": 0.1}
    spec = {"experiment": "sgd", "fixed": fixed, "grid": {"dim": np.array([5, 9])}}
    result = planted.sweep(spec, "kept")
    Path("spec.json").write_text(json.dumps({**spec, "grid": {"dim": [5, 9]}}).replace("_", "-"))
    assert command("sweep spec.json --out kept")["trials_run"] == 0
    command("sweep spec.json --out fresh")
    written = np.genfromtxt("fresh/trials.csv", delimiter=",", skip_header=1)
    np.testing.assert_array_equal(result.trials, written)
    assert result.summary.equals(planted.sweep("spec.json").summary)
    assert result.plot().get_ylabel() == "median hitting time"


def test_grouped_examples():
    examples = np.load(ROOT / "examples/data/spectra.npy")[:300]
    labels = [f"lab {row % 7}" for row in range(300)]
    np.save("examples.npy", examples)
    Path("labels.csv").write_text("\n".join(labels))
    planted.Prior.fit(examples, groups=labels, shifts=1).save("python.safetensors")
    command("prior fit examples.npy --groups labels.csv --shifts 1 --out command.safetensors")
    assert Path("python.safetensors").read_bytes() == Path("command.safetensors").read_bytes()
    with pytest.raises(ValueError, match="example 300 has no group label"):
        planted.Prior.fit(examples, groups=[*labels[1:], None])


def test_simulated_noise():
    image = np.arange(30.0).reshape(5, 6)
    np.save("image.npy", image)
    command("simulate spike --spike image.npy --correlation 0.6 --out x.npy --background b.npy")
    drawn = planted.simulate("spike", spike=image, correlation=0.6, background_rows=200)
    assert np.array_equal(drawn.data, np.load("x.npy"))
    assert np.array_equal(drawn.background, np.load("b.npy"))
