"""Scores and posterior means, against dense formulas."""

import json

import numpy as np
import pytest
from helpers import BUILD, on_ranks, planted, refusal, wigner
from recordings import (
    LENGTH,
    beside,
    bump,
    burst,
    correlated,
    factors,
    uneven_rows,
    unit,
    warned,
    white,
    with_holes,
    with_spike,
)
from recoveries import SAVED, apply, error, fit, noise_covariance, read_saved


def uneven_columns(rng, rows):
    return white(rng, rows) * np.exp(np.sin(7.0 * np.arange(LENGTH)))


def two_spikes(rng, noise):
    return 5 + with_spike(rng, with_spike(rng, noise, 9 * burst()), 6 * burst(80, 6))


@pytest.mark.parametrize("holes", [0, 0.3])
@pytest.mark.parametrize("noise", [white, uneven_columns, correlated, factors])
def test_new_rows_get_least_squares_and_the_posterior_mean(noise, holes):
    rng = np.random.default_rng(0)
    flags = [beside(noise(rng, 300))] if noise is factors else []
    fit(two_spikes(rng, noise(rng, 300)), "--components 2 --row-noise even", *flags)
    metadata, arrays = read_saved()
    assert (len(arrays["lags"]) > 1) == (noise is correlated)
    assert (len(arrays["factors"]) > 0) == (noise is factors)
    covariance, estimates = noise_covariance(metadata, arrays), arrays["estimates"]
    loadings = arrays["shrinkages"][:, None] * estimates
    signal = loadings.T @ loadings
    rows = with_holes(rng, two_spikes(rng, noise(rng, 12)), holes, run=4)
    for row, scores, denoised in zip(rows - arrays["mean"], *apply(rows), strict=True):
        seen = ~np.isnan(row)
        weighted = np.linalg.solve(covariance[seen][:, seen], estimates[:, seen].T).T
        least_squares = np.linalg.solve(weighted @ estimates[:, seen].T, weighted @ row[seen])
        posterior = signal[:, seen] @ np.linalg.solve(
            (covariance + signal)[seen][:, seen], row[seen]
        )
        assert scores == pytest.approx(least_squares, abs=1e-3)
        assert denoised == pytest.approx(arrays["clean_mean"] + posterior, abs=2e-3)


@pytest.mark.parametrize(("rows", "columns"), [(200, 400), (600, 100)])
def test_pca_shrinks_singular_values_as_gavish_and_donoho_do(rows, columns):
    rng = np.random.default_rng(1)
    spikes = np.linalg.qr(rng.standard_normal((columns, 3)))[0].T * [[6], [3], [2]]
    data = rng.standard_normal((rows, 3)) @ spikes + rng.standard_normal((rows, columns))
    denoised = fit(data, "--method pca --components 3 --noise 1")[1]
    mean, root, ratio = data.mean(axis=0), np.sqrt(rows - 1), columns / (rows - 1)
    left, values, right = np.linalg.svd((data - mean) / root, full_matrices=False)
    shrunk = np.sqrt((values[:3] ** 2 - ratio - 1) ** 2 - 4 * ratio) / values[:3]
    assert denoised == pytest.approx(mean + root * left[:, :3] * shrunk @ right[:3], abs=0.01)


def test_fitted_rows_are_denoised_better_by_the_fit_than_as_new_ones():
    rng = np.random.default_rng(2)
    clean = np.outer(rng.standard_normal(60), 3 * unit(rng.standard_normal(900)))
    data = clean + rng.standard_normal(clean.shape) * 0.9
    scores, denoised, _ = fit(data, "--method pca --no-center")
    again, as_new = apply(data)
    assert scores == pytest.approx(again, abs=1e-5)
    assert error(denoised, clean) < 0.8 * error(as_new, clean)


@pytest.mark.parametrize("is_new", [False, True])
def test_each_row_is_shrunk_by_its_own_noise(is_new):
    rng = np.random.default_rng(3)
    noise, strengths = uneven_rows(rng, 800), rng.standard_normal(800)
    clean = np.outer(strengths, bump())
    _, denoised, report = fit((clean + noise)[:400], "--no-center")
    rows = slice(400, None) if is_new else slice(400)
    if is_new:
        denoised = apply((clean + noise)[rows])[1]
    found = unit(read_saved()[1]["estimates"][0])
    oracle = np.outer((clean + noise) @ found / (1 + noise.var(axis=1)), found)
    assert report["row_noise"] == "uneven"
    assert error(denoised, clean[rows]) < 1.1 * error(oracle[rows], clean[rows])


@pytest.mark.parametrize("amplitude", [1.5, 20])
def test_missing_cells_do_not_bias_the_noise(amplitude):
    rng = np.random.default_rng(4)
    data = with_holes(rng, with_spike(rng, 2 * white(rng, 400), 2 * amplitude * burst()), 0.3)
    assert np.isfinite(fit(data)[1]).all()
    assert np.diag(noise_covariance(*read_saved())).mean() == pytest.approx(4, rel=0.05)


def test_flaws_are_left_out_and_filled():
    rng = np.random.default_rng(5)
    clean = 7 + with_spike(rng, np.zeros((200, LENGTH)), 10 * bump())
    data = clean + white(rng, 200)
    data[3], data[4, 60], data[:, 0], data[5, 55:65] = np.nan, 1e6, 2.5, np.nan
    data[:, -1] = np.nan
    scores, denoised, report = fit(data)
    assert warned(report, "columns without any number (1)")
    assert np.isnan(scores).nonzero()[0].tolist() == [3]
    assert denoised[3] == pytest.approx(read_saved()[1]["clean_mean"])
    assert denoised[4:6, 1:] == pytest.approx(clean[4:6, 1:], abs=2)
    assert (denoised[:, 0] == 2.5).all()


@pytest.mark.parametrize(("dtype", "scale"), [("f4", 1e-25), ("f8", 1e150)])
def test_the_denoised_data_keep_their_type_shape_and_units(dtype, scale):
    rng = np.random.default_rng(6)
    data = (3 + with_spike(rng, white(rng, 100), 4 * bump())).reshape(100, 8, 16)
    usual_scores, usual, _ = fit(data)
    scores, denoised, _ = fit(np.asfortranarray((scale * data).astype(dtype)))
    assert denoised.dtype == dtype and denoised.shape == data.shape
    assert denoised.astype(float) / scale == pytest.approx(usual, abs=0.02)
    assert scores == pytest.approx(usual_scores, abs=0.02)
    assert apply((scale * data[0]).astype(dtype))[1].shape == (8, 16)


def test_noise_alone_has_no_scores_and_denoises_to_its_mean():
    scores, denoised, report = fit(4 + white(np.random.default_rng(70), 100), "--components auto")
    assert report["components"] == 0 and scores.shape == (100, 0)
    assert (denoised == denoised[0]).all() and error(denoised, 4) < 0.2 / 100
    assert apply(np.zeros((2, LENGTH)))[1] == pytest.approx(denoised[:2])


def test_strengths_that_vary_slowly_are_smoothed_along_the_rows():
    rng = np.random.default_rng(11)
    clean = np.outer(np.sin(np.arange(400) / 20), 3 * bump())
    data, order = clean + white(rng, 400), rng.permutation(400)
    assert error(fit(data)[1], clean) < 0.4 * error(fit(data[order])[1], clean[order])


def test_a_steady_signal_is_every_rows_posterior_mean():
    rng = np.random.default_rng(8)
    data = 3 + 2 * bump() + white(rng, 200)
    scores, denoised, _ = fit(data, "--strength steady", beside(3 + white(rng, 2000)))
    assert scores.mean() == pytest.approx(1, abs=0.1)
    assert (denoised == denoised[0]).all()
    assert error(denoised[0], 3 + 2 * bump()) < 0.5 * error(data.mean(axis=0), 3 + 2 * bump())


def test_a_wigner_matrix_gets_the_optimal_eigenvalue():
    rng = np.random.default_rng(9)
    data = wigner(rng, 1.5 * unit(rng.standard_normal(300)), 1)
    np.save("data.npy", data)
    planted("spike data.npy --model wigner --method pca --noise 1 --denoised denoised.npy")
    values, vectors = np.linalg.eigh(data)
    optimal = np.sqrt(values[-1] ** 2 - 4) * np.outer(vectors[:, -1], vectors[:, -1])
    assert np.load("denoised.npy") == pytest.approx(optimal, abs=2e-4)
    for output in ("--scores scores.npy", f"--save {SAVED}"):
        assert "has no samples" in refusal(2, "spike data.npy --model wigner", output)


@pytest.mark.skipif(not (BUILD / "planted-mpi").exists(), reason="needs MPI")
def test_ranks_give_the_scores_and_the_recovery_of_one_process():
    rng = np.random.default_rng(10)
    data = two_spikes(rng, white(rng, 200)) + 0.3 * correlated(rng, 200)
    scores = fit(data, "--components auto")[0]
    denoised = apply(data)[1]
    done = on_ranks(3, "spike data.npy --components auto --scores all.npy --save all.safetensors")
    assert json.loads(done.stdout)["remainder_share"] > 0
    assert np.load("all.npy") == pytest.approx(scores, abs=0.02)
    assert apply(data, "all.safetensors")[1] == pytest.approx(denoised, abs=0.02)
    assert "use --save" in on_ranks(2, "spike data.npy --denoised all.npy").stderr
