"""Degenerate numbers get an answer without NaN in it, or a reason."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    DATA,
    DECODER,
    cosine,
    execute,
    garments,
    planted,
    recover,
    refusal,
    wishart,
    write_table,
)

RNG = np.random.default_rng(0)
X = RNG.standard_normal((200, 3))
Y = np.tanh(X @ [2, 1, 0]) + 0.1 * RNG.standard_normal(200)


@pytest.mark.parametrize(
    ("x_unit", "y_unit"),
    [(1e30, 1e-30), (1e-30, 1e30), (1e140, 1e140), (1e-140, 1e-140), ([1e30, 1, 1e-30], 1)],
)
def test_a_table_in_extreme_units_fits_and_predicts(x_unit, y_unit):
    plain = planted("index", write_table(X, Y), "--target y")
    report = planted(
        "index", write_table(X * x_unit, Y * y_unit), "--target y --out m.json --plot p.png"
    )
    for key in ("direction_per_sd", "std_error_per_sd", "r2"):
        assert report[key] == pytest.approx(plain[key], abs=1e-4)
    predicted = planted("predict m.json table.csv")
    assert cosine(np.divide(predicted["upper"], y_unit), Y) > 0.9


@pytest.mark.parametrize("unit", [1e200, 1e-200, 1e-320])
def test_a_target_whose_squares_do_not_fit_in_a_double_is_refused(unit):
    assert "rescale" in refusal(1, "index", write_table(X, Y * unit), "--target y")


@pytest.mark.parametrize("unit", [1e30, 1e-30])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_spikes_and_examples_in_extreme_units(unit, dtype):
    data = wishart(RNG, 2 * garments()[0], 100)
    plain, _ = recover(data, "--prior", DECODER)
    scaled, report = recover((data * unit).astype(dtype), "--prior", DECODER)
    assert cosine(plain, scaled) > 0.99 and report["noise"] / unit == pytest.approx(1, abs=0.02)
    np.save("examples.npy", (garments() * unit).astype(dtype))
    np.save("plain.npy", garments())
    misfits = [
        planted("prior fit", name, "--out p.safetensors")["misfit"]
        for name in ("examples.npy", "plain.npy")
    ]
    assert misfits[0] == pytest.approx(misfits[1], abs=1e-3)


def test_a_table_with_one_input():
    report = planted("index", write_table(X[:, :1], Y), "--target y --plot p.png")
    assert report["direction"] == [1] and report["r2"] > 0.5


@pytest.mark.parametrize("flags", ["", "--method sgd --link tanh", "--method sir"])
@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        (X[:1], Y[:1], "at least 8"),
        (X[:, :0], Y, "no usable column"),
        (0 * X, Y, "no usable column"),
        (X, 0 * Y, "constant"),
        (np.where(X > 2, np.inf, X), Y, "infinite"),
        (X, np.nan * Y, "at least 8"),
    ],
)
def test_tables_with_nothing_to_fit(x, y, cause, flags):
    assert cause in refusal(1, "index", write_table(x, y), "--target y", flags)


@pytest.mark.parametrize(
    "command",
    [
        "sgd --link hermite3 --dim 10 --step 1e30 --steps 500",
        "sgd --link hermite3 --dim 10 --step 1e30 --steps 500 --engine full",
        "sgd --link exp(t^4) --dim 10 --step 1 --steps 500 --inputs laplace",
        "sgd --link tanh --dim 2 --step 1e-30 --steps 500 --label-noise 1e30",
        "index huge.csv --target y --method sgd --link square",
        "index table.csv --target y --method sgd --link hermite3 --step 1e30",
        "prior sample overflowing.npz --out g.npy",
        "spike data.npy --prior overflowing.npz",
        "spike data.npy --prior faint.npz",
        "spike data.npy --prior faint.npz --method descent --step 1e30",
        "simulate spike --prior overflowing.npz --out g.npy",
        f"predict {DATA}/model_v1.json far.csv",
    ],
)
def test_a_nan_is_never_silent(command):
    write_table(X, Y)
    write_table(1e30 * X, Y, "huge.csv")
    header, first = (DATA / "model_v1_table.csv").read_text().splitlines()[:2]
    far = [cell if cell.strip('"').isalpha() else "1e308" for cell in first.split(",")]
    Path("far.csv").write_text(f"{header}\n{','.join(far)}\n")
    np.save("data.npy", RNG.standard_normal((30, 12)))
    for name, size in [("overflowing", 1e30), ("faint", 1e-8)]:
        np.savez(name, a=size * RNG.standard_normal((9, 3)), b=size * RNG.standard_normal((12, 9)))
    done = execute(command, "--json")
    if done.returncode:
        assert done.returncode == 1 and done.stderr.startswith("planted")
        return
    report = json.loads(done.stdout)
    answers = [
        report.get(key, 0)
        for key in ("final_overlap", "direction", "r2", "amplitude", "prediction")
    ]
    answers += [np.load(path).ravel() for path in Path().glob("g.npy")]
    assert np.isfinite(np.hstack(answers).astype(float)).all() or report["warnings"]
