import csv
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import planted, refusal
from recordings import burst

WAVE = np.sin(np.arange(120) / 7)
EVERYTHING = (
    "--correlation 0.5 --row-spread 0.3 --column-spread 0.3 --noise-law student:5 "
    "--missing-share 0.1 --gap-length 3 --background blank.npy"
)


def simulate(*flags, spike=WAVE):
    np.save("spike.npy", spike)
    planted("simulate spike --spike spike.npy --out data.npy", *flags)
    return np.load("data.npy").astype(float)


def noise(*flags, spike=WAVE):
    return simulate("--amplitude 0 --samples 3000", *flags, spike=spike)


def lagged(cells, lag, axis):
    cells = np.moveaxis(cells, axis, 0)
    return np.mean(cells[lag:] * cells[:-lag]) / np.mean(cells**2)


@pytest.mark.parametrize("rho", [0.9, -0.5])
def test_correlated_noise_is_stationary(rho):
    cells = noise("--noise 2 --correlation", rho)
    assert cells.std(0) == pytest.approx(2, rel=0.06)
    assert [lagged(cells, lag, 1) for lag in (1, 3)] == pytest.approx([rho, rho**3], abs=0.01)
    assert lagged(cells, 1, 0) == pytest.approx(0, abs=0.02)


def test_an_image_is_correlated_along_both_axes_and_not_across_colours():
    cells = noise("--correlation 0.7", spike=WAVE.reshape(2, 6, 10))
    assert [lagged(cells, 1, axis) for axis in (1, 2, 3)] == pytest.approx([0, 0.7, 0.7], abs=0.02)
    assert cells.std(0) == pytest.approx(1, rel=0.06)
    assert np.array_equal(noise("--correlation 0.7 --shape 2x6x10"), cells)


@pytest.mark.parametrize(("flag", "axis"), [("--row-spread", 1), ("--column-spread", 0)])
def test_levels_are_log_normal(flag, axis):
    cells = simulate("--amplitude 0 --samples 1500", flag, 0.5, spike=np.ones(1500))
    assert np.log(cells.std(axis)).std() == pytest.approx(0.5, rel=0.06)
    assert np.log(cells.std(1 - axis)).std() < 0.05
    assert cells.std() == pytest.approx(1, rel=0.06)


def test_student_noise():
    cells = noise("--noise-law student:5")
    assert cells.std() == pytest.approx(1, rel=0.02)
    # 4.032 is the tabulated two-sided 1% point, and the law's variance is 5/3.
    assert np.mean(np.abs(cells) * np.sqrt(5 / 3) > 4.032) == pytest.approx(0.01, rel=0.06)


@pytest.mark.parametrize("rate", [0.05, 40])
def test_counts_are_poisson(rate):
    counts = noise(f"--noise-law counts:{rate}") * np.sqrt(rate) + rate
    assert np.abs(counts - counts.round()).max() < 1e-4
    assert (counts.mean(), counts.var()) == pytest.approx((rate, rate), rel=0.03)
    assert np.mean(counts < 0.5) == pytest.approx(np.exp(-rate), abs=0.002)


def test_binary_noise():
    cells = noise("--noise-law binary:0.1")
    assert np.unique(cells) == pytest.approx([-1 / 3, 3])
    assert np.mean(cells > 0) == pytest.approx(0.1, rel=0.02)


def test_wigner_noise_takes_a_law():
    cells = simulate("--model wigner --amplitude 0 --noise-law binary:0.1", spike=np.ones(400)) * 20
    assert np.array_equal(cells, cells.T)
    assert np.unique(cells[np.triu_indices(400, 1)]) == pytest.approx([-1 / 3, 3])


@pytest.mark.parametrize("length", [1, 10])
def test_missing_cells(length):
    cells = noise("--missing-share 0.2 --gap-length", length)
    missing = np.isnan(cells)
    assert missing.mean(0) == pytest.approx(0.2, abs=0.03)
    assert np.array_equal(cells[~missing], noise()[~missing])
    _, edges = np.nonzero(np.diff(missing, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    assert (ends - starts)[(starts > 0) & (ends < len(WAVE))].min() == length


def test_a_steady_spike_is_in_every_sample():
    assert simulate("--strength steady --noise 0") == pytest.approx(np.tile(WAVE, (200, 1)))


def test_a_background_shares_the_levels_and_nothing_else():
    flags = "--strength steady --column-spread 0.5 --background blank.npy --samples 2000"
    cells, blank = simulate(flags) - WAVE, np.load("blank.npy")
    assert blank.std(0) == pytest.approx(cells.std(0), rel=0.1)
    assert abs(blank.mean(0) @ WAVE) < 0.02 * WAVE @ WAVE
    assert abs(np.mean(blank * cells)) < 0.01
    assert np.array_equal(simulate(flags, "--background-rows 7") - WAVE, cells)
    assert np.array_equal(np.load("blank.npy"), blank[:7])


def test_threads_change_nothing():
    files = []
    for threads in (1, 2):
        simulate(EVERYTHING, "--threads", threads)
        files.append([Path(name).read_bytes() for name in ("data.npy", "blank.npy")])
    assert files[0] == files[1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--noise-law cauchy", "takes gaussian, student:DOF"),
        ("--noise-law student:2", "above 2"),
        ("--noise-law counts:", "a rate above 0"),
        ("--noise-law counts:3x", "a rate above 0"),
        ("--noise-law binary:nan", "below 1"),
        ("--gap-length 4", "only with --missing-share"),
        ("--missing-share 0.1 --gap-length 121", "at most the spike's length"),
        ("--shape 11x11", "does not hold the 120 numbers"),
        ("--background-rows 5", "only with --background"),
        ("--background blank.npy --background-rows 0", "1 or more"),
        ("--model wigner --background blank.npy", "--background applies only with --model wishart"),
        ("--model wigner --correlation 0.5", "only with --model wishart"),
    ],
)
def test_refusals(flags, message):
    np.save("spike.npy", WAVE)
    assert message in refusal(2, "simulate spike --spike spike.npy --out data.npy", flags)


def write_spec(spike, **fields):
    np.save("spike.npy", spike)
    fields["fixed"] = {"spike": "spike.npy", "method": "pca", **fields.get("fixed", {})}
    Path("spec.json").write_text(json.dumps({"experiment": "spike", "trials": 4, **fields}))


def sweep(spike, folder="study", **fields):
    write_spec(spike, **fields)
    planted("sweep spec.json --out", folder)
    with Path(folder, "summary.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_sweep_draws_the_rows_and_no_theory_for_other_noise():
    """There are enough samples for Bartlett's shortcut, which would make the noise white."""
    white, correlated = sweep(
        WAVE[None],
        fixed={"samples": 2500, "amplitude": 0.55},
        grid={"correlation": [0, 0.9]},
    )
    assert float(white["cosine_mean"]) == pytest.approx(float(white["cosine_theory"]), abs=0.15)
    assert float(correlated["cosine_mean"]) != pytest.approx(float(white["cosine_mean"]), abs=0.15)
    assert not correlated.get("cosine_theory")


def test_a_sweep_takes_the_shape_from_the_spikes():
    fixed = {"correlation": 0.5}
    cosines = [
        sweep(spikes, name, fixed=fixed | more)[0]["cosine_mean"]
        for name, spikes, more in [
            ("images", WAVE.reshape(1, 10, 12), {}),
            ("named", WAVE[None], {"shape": "10x12"}),
            ("flat", WAVE[None], {}),
        ]
    ]
    assert cosines[0] == cosines[1] != cosines[2]


def test_a_sweep_checks_the_noise_before_it_runs():
    write_spec(WAVE[None], grid={"noise-law": ["gaussian", "student:1"]})
    assert "above 2" in refusal(2, "sweep spec.json --out study")
    assert not Path("study").exists()


@pytest.mark.parametrize(
    "fixed",
    [
        {"correlation": 0.8},
        {"missing-share": 0.2, "gap-length": 4},
        {"correlation": 0.8, "background-rows": 100},
        {"strength": "steady", "row-spread": 0.5},
    ],
)
def test_a_sweep_detects_a_spike_in_each_noise_and_not_its_absence(fixed):
    faint, strong = sweep(
        burst()[None],
        fixed={"method": "auto", "samples": 100, **fixed},
        grid={"amplitude": [1e-3, 3]},
    )
    assert float(faint["detected_mean"]) <= 0.25 and float(strong["detected_mean"]) == 1
    assert float(strong["cosine_mean"]) > 0.85


def test_a_sweep_tells_the_recovery_of_the_background_and_the_strength():
    """Too few rows for signs to decide, unless a background joins them."""
    alone, beside = sweep(
        WAVE[None],
        fixed={"method": "auto", "samples": 4, "amplitude": 20, "strength": "steady"},
        grid={"background-rows": [0, 60]},
    )
    assert (float(alone["detected_mean"]), float(beside["detected_mean"])) == (0, 1)
