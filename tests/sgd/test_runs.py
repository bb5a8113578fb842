import numpy as np
import pytest
from helpers import cosine, planted, write_table


def sgd(link, dim, steps, *flags, **environment):
    return planted(
        "sgd",
        "--link",
        link,
        "--dim",
        dim,
        "--steps",
        steps,
        "--engine",
        "full",
        *flags,
        **environment,
    )


@pytest.mark.parametrize(
    "law", ["gaussian", "sphere", "ball", "student:9", "cube", "rademacher", "laplace"]
)
@pytest.mark.parametrize("dim", [60, 300])
def test_a_linear_link_follows_its_differential_equation(law, dim):
    """For small steps dm/dt = 2 step (1 - m^2), under any law of identity covariance."""
    report = sgd(
        "linear", dim, 6000, "--inputs", law, "--step", 5e-5, "--start-overlap", 0, "--trials", 8
    )
    assert np.mean(report["final_overlap"]) == pytest.approx(np.tanh(0.6), abs=0.02)
    assert np.mean(report["hitting_time"]) == pytest.approx(np.arctanh(0.5) / 1e-4, rel=0.05)
    assert report["strong_hitting_time"] == [None] * 8


@pytest.mark.parametrize(
    ("link", "first", "later"),
    [
        ("hermite1", 0.1 / 30, 0.1),
        ("hermite2", 0.05 / 30 / np.log(30), 0.05),
        ("hermite3", 0.01 / 30**1.5, 0.01),
    ],
)
def test_default_steps_are_the_papers_and_recover(link, first, later):
    report = sgd(link, 30, 60000, "--start-overlap", 0.2)
    assert (report["step"], report["later_step"]) == pytest.approx((first, later / 30))
    assert report["recovered"] > 0.9


def test_label_noise_sets_the_final_error():
    """At equilibrium E(1 - m^2) = step (d - 1) noise^2."""
    report = sgd("linear", 40, 8000, "--step", 1e-3, "--label-noise", 0.5, "--trials", 64)
    assert np.mean(1 - np.square(report["final_overlap"])) == pytest.approx(39e-3 / 4, rel=0.15)


def test_a_student_link_can_learn_what_the_teachers_cannot():
    flags = ("t^3-3*t+0.7*t", 200, 20000, "--step", 1e-5, "--start-overlap", 0)
    own, student = sgd(*flags), sgd(*flags, "--student", "4*t")
    assert np.mean(student["final_overlap"]) > 0.6 > 0.4 > np.mean(own["final_overlap"])


def test_clipping_rescues_a_step_above_the_critical_one():
    plain = sgd("hermite3", 50, 40000, "--step", 3e-3)
    assert plain["recovered"] < 0.3 and "critical step" in plain["warnings"][0]
    assert sgd("hermite3", 50, 40000, "--step", 3e-3, "--clip", 0.05)["recovered"] > 0.8


def test_an_undefined_link_is_reported():
    report = sgd("log(t)", 10, 50, "--step", 0.01, "--trials", 2)
    assert report["final_overlap"] == [None, None] and "undefined" in report["warnings"][0]


@pytest.mark.parametrize("dim", [33, 290])
def test_a_trial_depends_on_the_seed_and_its_number_alone(dim):
    task = ("tanh", dim, 1500, "--inputs", "ball", "--label-noise", 0.1)
    many = sgd(*task, "--trials", 37, "--threads", 2)
    assert many == sgd(*task, "--trials", 37, "--threads", 1)
    assert many["final_overlap"][:3] == sgd(*task, "--trials", 3, "--records", 7)["final_overlap"]
    assert many["final_overlap"][:3] != sgd(*task, "--trials", 3, "--seed", 1)["final_overlap"]
    for kernels in ("portable", "avx2"):
        other = sgd(*task, "--trials", 37, PLANTED_KERNELS=kernels)
        assert other["final_overlap"] == pytest.approx(many["final_overlap"], abs=1e-4)


def test_trajectories_agree_with_the_report():
    report = sgd(
        "relu",
        20,
        400,
        "--trials",
        3,
        "--start-overlap",
        0.1,
        "--records",
        401,
        "--out",
        "paths.csv",
    )
    paths = np.genfromtxt("paths.csv", delimiter=",", names=True)
    assert paths["step"].tolist() == list(range(401))
    assert paths["trial3"][[0, -1]] == pytest.approx([0.1, report["final_overlap"][2]], abs=1e-6)
    assert np.argmax(paths["trial3"] >= 0.5) == report["hitting_time"][2] > 0


@pytest.mark.parametrize("link", ["tanh", "abs", "t^3-3*t"])
def test_sgd_on_a_simulated_and_sorted_table(link):
    planted(
        "simulate",
        "index",
        "--link",
        link,
        "--dim",
        12,
        "--samples",
        3000,
        "--label-noise",
        0.1,
        "--out",
        "table.npy",
        "--truth",
        "truth.npy",
    )
    table = np.load("table.npy")
    table = table[np.argsort(table[:, -1])]
    report = planted(
        "index",
        write_table(table[:, :-1], table[:, -1]),
        "--target",
        "y",
        "--link",
        link,
        "--method",
        "sgd",
    )
    assert cosine(report["direction"], np.load("truth.npy")) > 0.999
    assert report["r2"] == pytest.approx(1 - 0.01 / table[:, -1].var(), abs=0.005)
