"""The generative exponent and what follows from it, against closed forms and reference values."""

import numpy as np
import pytest
from helpers import planted


def landscape(link):
    return planted("landscape index --dim 50 --points 5 --link", link)


@pytest.mark.parametrize(
    ("link", "exponent", "energy"),
    [
        ("hermite2", 2, 1),
        ("hermite3", 1, 0.668),
        ("hermite4", 2, 0.775),
        ("hermite5", 1, 0.602),
        ("t^2*exp(-t^2)", 4, 0.230),
        ("sign", 1, 2 / np.pi),
        ("t --label-noise 2", 1, 1 / 5),
        ("sign(abs(t)-0.6745)", 2, 0.5 / 1.3605),
        ("t^2 --label-noise 0.5", 2, 0.5 / 0.5416),
        ("t^2 --label-noise 1", 2, 0.5 / 0.6466),
    ],
)
def test_exponents_and_thresholds(link, exponent, energy):
    report = landscape(link)
    assert report["generative_exponent"] == exponent
    assert report["generative_energies"][:exponent] == pytest.approx(
        [0] * (exponent - 1) + [energy], abs=0.002
    )
    threshold = {1: 0, 2: pytest.approx(0.5 / energy, abs=0.002)}.get(exponent)
    assert report["weak_threshold"] == threshold


@pytest.mark.parametrize(
    ("link", "transform"),
    [("abs", lambda y: (y * y - 1) / np.sqrt(2)), ("t --label-noise 2", lambda y: y / 5)],
)
def test_the_best_transform_is_the_conditional_mean(link, transform):
    report = landscape(link)
    expected = transform(np.array(report["transform_labels"]))
    assert report["best_transform"] == pytest.approx(expected, abs=0.003)


def test_a_mismatched_student_sees_the_products_of_the_coefficients():
    teacher, student = np.array([0, 1, 0.5, -1]), np.array([0, 0, 1, 0.5])
    report = landscape("hermite:0,1,0.5,-1 --student hermite:0,0,1,0.5")
    shared = np.polynomial.Polynomial(teacher * student)
    m = np.array(report["overlap"])
    assert report["loss"] == pytest.approx(teacher @ teacher + student @ student - 2 * shared(m))
    assert report["drift"] == pytest.approx(2 * (1 - m * m) * shared.deriv()(m), abs=1e-7)
    assert report["information_exponent"] == 2
    assert "beyond overlap 0.667" in report["warnings"][0]


def test_the_step_noise_of_a_linear_link_has_a_closed_form():
    """V = 4 E (a - z)^2 r2, where a - z has the variance 2 (1 - m), of which b gives 1 - m^2."""
    report = landscape("t")
    m = np.array(report["overlap"])
    assert report["step_noise"] == pytest.approx(8 * (49 * (1 - m) + 1 - m * m), rel=1e-4, abs=1e-3)
