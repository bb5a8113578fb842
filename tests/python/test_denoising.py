"""Several components, denoising and saved recoveries, from Python."""

import pickle

import helpers
import numpy as np
import pandas as pd
import planted
import pytest
import recoveries
from recordings import LENGTH, bump, burst, white, with_holes, with_spike
from sklearn.decomposition import PCA


def samples(seed, rows=200):
    rng = np.random.default_rng(seed)
    return 2 + with_spike(rng, with_spike(rng, white(rng, rows), 6 * bump()), 3 * burst(90))


def test_pca_is_scikit_learns():
    data = samples(0)
    ours, theirs = planted.SpikeRecovery(n_components=2, method="pca"), PCA(2, svd_solver="full")
    scores, wanted = ours.fit_transform(data), theirs.fit_transform(data)
    assert np.abs(scores) == pytest.approx(np.abs(wanted), abs=0.02)
    assert ours.inverse_transform(scores) == pytest.approx(
        theirs.inverse_transform(wanted), abs=0.02
    )
    assert ours.get_feature_names_out().tolist() == ["spikerecovery0", "spikerecovery1"]
    with pytest.raises(ValueError, match="there are 2 components"):
        ours.inverse_transform(data)


def test_the_attributes_have_an_entry_for_each_component():
    recovery = planted.SpikeRecovery(n_components="auto").fit(samples(1).reshape(200, 8, 16))
    assert recovery.n_components_ == 2 and recovery.estimates_.shape == (2, 8, 16)
    assert np.linalg.norm(recovery.components_, axis=1) == pytest.approx([1, 1])
    assert recovery.explained_variance_ == pytest.approx([36, 9], rel=0.2)
    assert recovery.explained_variance_ratio_ == pytest.approx(
        np.array([36, 9]) / (45 + LENGTH), rel=0.2
    )
    assert (recovery.p_values_ < 0.01).all() and (recovery.predicted_cosines_ > 0.9).all()
    assert recovery.structure_ == recovery.report_["structure"]


@pytest.mark.filterwarnings("ignore::planted.PlantedWarning")
def test_auto_may_find_nothing():
    noise = white(np.random.default_rng(2), 100)
    recovery = planted.SpikeRecovery(n_components="auto").fit(noise)
    assert recovery.components_.shape == (0, LENGTH) and recovery.transform(noise).shape == (100, 0)
    assert (recovery.inverse_transform(recovery.transform(noise)) == recovery.mean_).all()


def test_the_command_line_gives_the_same_numbers_and_files():
    rng = np.random.default_rng(3)
    data, new = with_holes(rng, recoveries.peaks(rng, 200) + white(rng, 200), 0.05), samples(4, 9)
    scores, denoised, _ = recoveries.fit(data, "--components auto")
    recovery = planted.SpikeRecovery(n_components="auto")
    assert np.array_equal(recovery.fit_denoise(data), denoised)
    assert recovery.transform(data) == pytest.approx(scores * recovery.amplitudes_, abs=1e-3)
    recovery.save("ours.safetensors")
    loaded = planted.SpikeRecovery.load(recoveries.SAVED)
    assert np.array_equal(loaded.denoise(new), recoveries.apply(new, "ours.safetensors")[1])
    assert loaded.transform(new) == pytest.approx(recovery.transform(new))
    assert loaded.components_ == pytest.approx(recovery.components_)


def test_frames_keep_their_names_through_files_and_pickles():
    frame = pd.DataFrame(samples(5), range(5, 205), [f"\u03bb{j}" for j in range(LENGTH)])
    recovery = planted.SpikeRecovery(n_components=2).fit(frame)
    recovery.save("recovery.safetensors")
    wanted, stored = recovery.denoise(frame), pickle.dumps(recovery)
    assert wanted.index.equals(frame.index) and wanted.columns.equals(frame.columns)
    assert b'"planted_recovery":"1"' in stored
    for again in (pickle.loads(stored), planted.SpikeRecovery.load("recovery.safetensors")):
        pd.testing.assert_frame_equal(again.denoise(frame[frame.columns[::-1]]), wanted)


def test_what_has_no_noise_model_says_why_it_cannot_denoise():
    matrix = helpers.wigner(np.random.default_rng(6), 2 * bump(), 1)
    recovery = planted.SpikeRecovery(model="wigner")
    assert helpers.cosine(recovery.fit_denoise(matrix), np.outer(bump(), bump())) > 0.85
    assert recovery.transform(matrix) == pytest.approx(matrix @ recovery.components_.T)
    with pytest.raises(ValueError, match="has no samples"):
        recovery.denoise(matrix)
    with pytest.raises(ValueError, match="fit it again"):
        pickle.loads((helpers.DATA / "spike_recovery_v1.pickle").read_bytes()).save("old")
