"""Errors, interruptions, threads and forks."""

import multiprocessing
import os
import signal
import threading

import numpy as np
import planted
import pytest
from planted._calls import _describe, create_options


@pytest.mark.parametrize(
    ("exception", "words", "action"),
    [
        (FileNotFoundError, "absent.onnx", lambda: planted.Prior.load("absent.onnx")),
        (IsADirectoryError, "regular file", lambda: planted.SingleIndexRegressor.load(".")),
        (TypeError, "'trails'", lambda: planted.sgd("tanh", 5, trails=3)),
        (ValueError, "^label_noise must be", lambda: planted.sgd("tanh", 5, label_noise=-1)),
        (ValueError, "'spike' or 'sgd'", lambda: planted.plan("index")),
        (ValueError, "row 1, column 2", lambda: planted.SpikeRecovery().fit([[0, np.inf], [1, 2]])),
        (
            MemoryError,
            "memory",
            lambda: planted.simulate("index", link="sin", dim=1e9, samples=1e9),
        ),
    ],
)
def test_errors_are_the_natural_exceptions(exception, words, action):
    with pytest.raises(exception, match=words):
        action()


ENDLESS = {"link": "tanh", "dim": 500, "inputs": "cube", "steps": 1e14}


@pytest.mark.parametrize(
    "job",
    [
        lambda: planted.sgd(**ENDLESS),
        lambda: planted.sweep({"experiment": "sgd", "fixed": ENDLESS}),
        lambda: planted.Prior.fit(np.eye(300), kind="vae", epochs=1e6),
    ],
)
def test_ctrl_c_ends_a_job_that_would_never_end(job):
    """The timer needs the GIL to send the signal."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
    before = set(threading.enumerate())
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        job()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def overlaps(seed):
    return planted.sgd("tanh", 10, trials=64, steps=50, threads=2, seed=seed).final_overlap.tolist()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_can_use_threads_too():
    expected = overlaps(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(overlaps, [1]).get(60) == expected


@pytest.mark.parametrize(
    ("estimator", "job", "set_otherwise"),
    [
        (planted.SpikeRecovery, "spike", {"components", "with_scores", "with_denoised"}),
        (planted.SingleIndexRegressor, "index", {"target", "ignore"}),
    ],
)
def test_an_estimator_has_a_parameter_for_each_option(estimator, job, set_otherwise):
    """scikit-learn needs them spelt out, so they cannot come from the schema."""
    options = {info.name.decode().replace("-", "_") for info in _describe(create_options(job, {}))}
    assert options - set(estimator().get_params()) == {"seed", *set_otherwise}


def test_messages_spell_options_as_keywords_and_leave_the_users_text():
    data = np.random.default_rng(0).normal(size=(30, 8))
    with pytest.raises(ValueError, match="strength='steady' keeps .* excludes center=False"):
        planted.SpikeRecovery(strength="steady", center=False).fit(data)
    with pytest.raises(ValueError, match="noise_model takes .*, not '--no-such'"):
        planted.SpikeRecovery(noise_model="--no-such").fit(data)


def test_the_comparison_scores_each_method_against_the_truth():
    drawn = planted.simulate("spike", spike=np.arange(20.0), amplitude=3, samples=100)
    report = planted.SpikeRecovery(compare=True).fit(drawn.data, truth=drawn.truth).report_
    estimates = report.comparison_estimates
    cosines = estimates @ drawn.truth / np.linalg.norm(estimates, axis=1) / 3
    assert report.comparison_method == ["amp", "pca", "nonneg", "sparse"]
    np.testing.assert_allclose(report.comparison_cosine, np.abs(cosines))
    assert report.cosine == report.comparison_cosine[0]
    assert (estimates @ report.estimate > 0).all()
