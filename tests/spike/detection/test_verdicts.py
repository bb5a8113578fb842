import numpy as np
import pytest
from helpers import DECODER, cosine, execute, garments, recover, relu_network, wigner, wishart


@pytest.mark.parametrize("model", ["wishart", "wigner"])
def test_amp_beats_map_and_predicts_its_own_error(model):
    rng, seen = np.random.default_rng(0), []
    for spike in garments()[:8]:
        data = wishart(rng, spike, 200) if model == "wishart" else wigner(rng, spike, 2)
        flags = ("--prior", DECODER, "--model", model)
        estimate, report = recover(data, *flags, "--uncertainty", "spread.npy")
        assert (report["verdict"], report["method"]) == ("found", "amp")
        covered = np.mean(np.abs(estimate - spike) <= 1.96 * np.load("spread.npy"))
        by_map = cosine(recover(data, *flags, "--method", "map")[0], spike)
        seen.append((cosine(estimate, spike), by_map, report["predicted_cosine"], covered))
    amp, by_map, predicted, covered = np.mean(seen, axis=0)
    assert amp > by_map > 0.85
    assert predicted == pytest.approx(amp, abs=0.04)
    assert 0.9 < covered < 0.99


@pytest.mark.parametrize(("samples", "method"), [(800, "amp"), (4000, "mm")])
def test_the_papers_network_gets_a_full_report(samples, method):
    rng, seen = np.random.default_rng(1), []
    for _ in range(10):
        spike = relu_network(rng, [20, 150, 600])
        flags = ("--prior", "network.npz", "--uncertainty", "spread.npy")
        estimate, report = recover(wishart(rng, spike, samples), *flags)
        assert (report["verdict"], report["method"]) == ("found", method)
        bias = report["predicted_cosine"] - cosine(estimate, spike)
        seen.append(
            (bias, np.linalg.norm(np.load("spread.npy")) / np.linalg.norm(estimate - spike))
        )
    bias, error_ratio = np.mean(seen, axis=0)
    assert abs(bias) < 0.015 and 0.75 < error_ratio < 1.25


def test_much_data_give_pcas_answer():
    spike = 6 * garments()[2]
    data = wishart(np.random.default_rng(2), spike, 2000).astype("f4")
    assert cosine(recover(data, "--prior", DECODER)[0], recover(data, "--method pca")[0]) > 0.998


def test_noise_is_not_presented_as_a_finding():
    estimate, report = recover(
        np.random.default_rng(3).standard_normal((150, 784)), "--prior", DECODER
    )
    assert (report["verdict"], report["predicted_cosine"]) == ("no_signal", 0)
    assert np.linalg.norm(estimate) > 0
    shown = execute("spike", "data.npy", "--prior", DECODER)
    assert shown.stdout.startswith("No signal") and "amplitude" not in shown.stdout
    assert "not a finding" in shown.stderr


@pytest.mark.parametrize("kind", ["gaussian", "shuffled", "network"])
def test_a_spike_unlike_the_prior(kind):
    rng = np.random.default_rng(4)
    relu_network(rng, [10, 100, 784])
    spike = (
        2 * rng.permutation(garments()[4]) if kind == "shuffled" else rng.standard_normal(784) / 14
    )
    data = wishart(rng, spike, 400)
    estimate, report = recover(data, "--prior", "network.npz" if kind == "network" else DECODER)
    assert report["verdict"] == "prior_mismatch"
    assert cosine(estimate, spike) > cosine(recover(data)[0], spike) - 0.005


def test_a_second_spike_is_named():
    rng, spike = np.random.default_rng(5), 5 * garments()[5]
    data = wishart(rng, spike, 400)
    assert recover(data, "--prior", DECODER)[1]["warnings"] == []
    data += np.outer(rng.standard_normal(400), rng.standard_normal(784) / 14)
    assert "second spike" in recover(data, "--prior", DECODER)[1]["warnings"][0]


@pytest.mark.parametrize("amplitude", [1.2, 30])
def test_uneven_noise_is_told_from_a_strong_spike(amplitude):
    rng, spike = np.random.default_rng(6), amplitude * garments()[6]
    signal, noise = np.outer(rng.standard_normal(200), spike), rng.standard_normal((200, 784))
    levels = rng.uniform(0.4, 1.6, 784)
    even, plain = recover(signal + noise, "--prior", DECODER)
    uneven, report = recover(signal + noise * levels, "--prior", DECODER)
    assert plain["warnings"] == [] and "differs between columns" in report["warnings"][0]
    assert report["noise"] == pytest.approx(np.sqrt(np.mean(levels**2)), rel=0.02)
    assert cosine(uneven, spike) > cosine(even, spike) - 0.02


def test_the_prior_fills_in_dead_columns():
    rng, spike = np.random.default_rng(7), 2 * garments()[7]
    data, dead = wishart(rng, spike, 400), rng.random(784) < 0.3
    data[:, dead] = 0
    assert cosine(recover(data, "--prior", DECODER)[0][dead], spike[dead]) > 0.85


def test_baselines_use_what_they_know():
    rng, spike = np.random.default_rng(8), np.zeros(600)
    spike[:20] = 1.6 / np.sqrt(20)
    np.save("truth.npy", spike)
    report = recover(
        wishart(rng, spike, 400), "--compare", "--truth", "truth.npy", "--sparsity", 20
    )[1]
    scores = {entry["method"]: entry["cosine"] for entry in report["comparison"]}
    assert list(scores) == ["amp", "pca", "nonneg", "sparse"]
    assert min(scores["amp"], scores["sparse"]) > 0.95 > scores["nonneg"] > scores["pca"]


def test_every_method_with_the_prior_beats_ignoring_the_data():
    spike = 1.3 * garments()[8]
    np.save("truth.npy", spike)
    data = wishart(np.random.default_rng(9), spike, 250)
    report = recover(data, "--prior", DECODER, "--compare", "--truth", "truth.npy")[1]
    scores = {entry["method"]: entry["cosine"] for entry in report["comparison"]}
    assert (
        min(scores[name] for name in ("amp", "map", "power", "lamp"))
        > scores["mean"]
        > scores["pca"]
    )
