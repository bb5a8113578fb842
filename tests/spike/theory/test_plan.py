"""Plans for a spike, against simulation."""

import numpy as np
import pytest
from helpers import cosine, planted, recover, refusal, relu_network, wigner, wishart


@pytest.mark.parametrize("model", ["wishart", "wigner"])
@pytest.mark.parametrize("error", [0.15, 0.55])
def test_state_evolution_plans_the_error_of_auto(model, error):
    rng, squares = np.random.default_rng(0), []
    plan = planted("plan spike --network 30,120,300 --model", model, "--error", error)
    for _ in range(20):
        spike = relu_network(rng, [30, 120, 300])
        if model == "wishart":
            data = wishart(rng, spike, plan["samples"])
        else:
            data = wigner(rng, spike, plan["largest_noise"])
        estimate, _ = recover(data, "--prior network.npz --model", model)
        squares.append(2 - 2 * cosine(estimate, spike))
    assert plan["theory"] == "state_evolution"
    assert np.median(squares) == pytest.approx(error**2, rel=0.2)


def test_only_random_weights_get_state_evolution():
    relu_network(np.random.default_rng(1), [30, 120, 300])
    assert planted("plan spike --prior network.npz") == planted("plan spike --network 30,120,300")
    layers = dict(np.load("network.npz"))
    layers["0.weight"] /= np.sqrt(np.arange(1, 31))
    np.savez("uneven.npz", **layers)
    by_sizes = planted("plan spike --length 300 --latent-dim 30")
    assert planted("plan spike --prior uneven.npz") == by_sizes
    assert by_sizes["theory"] == "tangent_space"
    assert by_sizes["samples"] == np.ceil(2 * 29 / (0.98**-2 - 1)) + 1


def test_a_target_that_the_mean_meets_needs_no_data():
    plan = planted("plan spike --network 30,120,300 --model wigner --error 0.8")
    assert (plan["samples"], plan["largest_noise"]) == (1, None)
    assert "without any data" in plan["warnings"][0]


def test_a_narrow_layer_brings_a_warning():
    assert "several times" in planted("plan spike --network 40,60,150")["warnings"][0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--network 30", "takes widths"),
        ("--network 1,50", "takes widths"),
        ("--network 30,-5,-100", "takes widths"),
        ("--network 30,wide", "takes widths"),
        ("--network 30,20", "above the length"),
        ("--network 30,300 --length 300", "takes the place"),
    ],
)
def test_a_wrong_network_is_refused(flags, message):
    assert message in refusal(2, "plan spike", flags)
