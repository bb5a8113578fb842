import numpy as np
import pytest
from helpers import DECODER, cosine, garments, planted, recover, relu_network, wigner, wishart


@pytest.mark.parametrize("method", ["descent", "lbfgs", "mm", "map", "auto"])
@pytest.mark.parametrize(("model", "amplitude"), [("wishart", 1), ("wishart", 20), ("wigner", 1)])
def test_methods_reach_the_oracles_error(method, model, amplitude):
    rng, k, n, samples, noise, ratios = np.random.default_rng(1), 12, 400, 900, 0.5, []
    for _ in range(10):
        spike = amplitude * relu_network(rng, [k, 150, n])
        if model == "wishart":
            data = wishart(rng, spike, samples)
            oracle = k * (1 + amplitude**2) / samples / amplitude**2 + amplitude**2 / samples / 2
        else:
            data, oracle = wigner(rng, spike, noise), noise**2 * k / n
        estimate, report = recover(
            data, "--model", model, "--prior", "network.npz", "--method", method
        )
        assert report["noise"] == pytest.approx(1 if model == "wishart" else noise, rel=0.01)
        ratios.append(np.sum((estimate - spike) ** 2) / oracle)
    assert np.sqrt(np.mean(ratios)) < 1.3


def test_descent_takes_the_papers_step_and_reports_divergence():
    rng = np.random.default_rng(2)
    planted(
        "simulate",
        "spike",
        "--network",
        "10,100,500",
        "--out",
        "unused.npy",
        "--truth",
        "y.npy",
        "--save-prior",
        "g.safetensors",
    )
    spike = np.load("y.npy")
    flags = ("--model", "wigner", "--prior", "g.safetensors", "--method", "descent", "--step")
    estimate, _ = recover(wigner(rng, spike, 0.1), *flags, 0.25)
    assert np.linalg.norm(estimate - spike) < 0.04
    with pytest.raises(AssertionError, match="diverged"):
        recover(wigner(rng, spike, 0.1), *flags, 1e4)


@pytest.mark.parametrize("samples", [40, 3000])
def test_pca_is_the_top_singular_vector(samples):
    rng = np.random.default_rng(3)
    data = wishart(rng, 0.3 * rng.standard_normal(90), samples) + rng.random(90)
    estimate, _ = recover(data.astype("f4"), "--method", "pca", "--column-noise", "even")
    assert (
        cosine(estimate, np.linalg.svd(data - data.mean(0), full_matrices=False)[2][0]) > 1 - 1e-6
    )


def test_map_finds_a_garment_that_pca_misses():
    spike = garments()[0]
    data = wishart(np.random.default_rng(4), spike, 200)
    np.save("truth.npy", spike)
    estimate, report = recover(data, "--prior", DECODER, "--method", "map", "--truth", "truth.npy")
    assert report["cosine"] == pytest.approx(cosine(estimate, spike))
    assert report["cosine"] > 0.8 > 0.3 > report["pca_cosine"]


@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e4)])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_units_and_offsets_change_nothing(scale, offset, dtype):
    rng = np.random.default_rng(5)
    data = wishart(rng, relu_network(rng, [5, 30, 200]), 500)
    clean, _ = recover(data, "--prior", "network.npz")
    estimate, report = recover((scale * data + offset).astype(dtype), "--prior", "network.npz")
    assert estimate / scale == pytest.approx(clean, abs=5e-3)
    assert report["noise"] / scale == pytest.approx(1, abs=0.01)


def test_data_without_noise_are_recovered_exactly():
    rng = np.random.default_rng(6)
    spike = relu_network(rng, [5, 40, 200])
    data = np.outer(rng.standard_normal(50), spike)
    assert cosine(recover(data, "--prior", "network.npz")[0], spike) > 1 - 1e-5


def test_constant_columns_are_left_to_the_prior():
    rng = np.random.default_rng(7)
    spike = 3 * relu_network(rng, [5, 40, 300])
    data = wishart(rng, spike, 500)
    data[:, :100] = 7
    estimate, report = recover(data, "--prior", "network.npz")
    assert report["constant_columns"] == 100
    assert report["noise"] == pytest.approx(1, abs=0.01)
    assert np.linalg.norm(estimate[:100] - spike[:100]) < 0.15 * np.linalg.norm(spike[:100])


@pytest.mark.parametrize(
    "flags", [("--prior", DECODER), ("--method", "pca"), ("--model", "wigner")]
)
def test_threads_do_not_change_the_result(flags):
    rng, spike = np.random.default_rng(8), 2 * garments()[1]
    data = wigner(rng, spike, 1) if "wigner" in flags else wishart(rng, spike, 1500).astype("f4")
    (one, first), (two, second) = (recover(data, *flags, "--threads", count) for count in (1, 2))
    assert first == second and np.array_equal(one, two)


def test_chains_on_any_threads_give_the_same_bits():
    data = wishart(np.random.default_rng(8), garments()[1], 150)
    prior = DECODER.with_name("fashion_conv.onnx")
    one, four = (
        recover(data, "--prior", prior, "--method amp --iterations 6 --threads", n) for n in (1, 4)
    )
    assert one[1] == four[1] and np.array_equal(one[0], four[0])


def test_a_clear_spike_in_many_rows_takes_few_passes_and_a_loud_row_is_still_seen():
    spike = garments()[1]
    data = wishart(np.random.default_rng(2), 1.5 * spike, 6000).astype("f4")
    planted("prior sample", DECODER, "--count 400 --out examples.npy")
    planted("prior fit examples.npy --out prior.safetensors")
    flags = ["--prior prior.safetensors"]
    estimate, report = recover(data, *flags)
    assert report["data_passes"] <= 19 and report["row_noise"] == "even"
    assert cosine(estimate, spike) > 0.95 and report["prior_p_value"] == 0.001
    data[1234] *= 3  # outside the rows of the first glance
    assert recover(data, *flags)[1]["row_noise"] == "uneven"


def test_a_faint_spike_in_many_rows_forms_the_covariance_alike_on_any_threads():
    spike, rows = garments()[1], 6000
    data = wishart(np.random.default_rng(3), 0.7 * (784 / rows) ** 0.25 * spike, rows).astype("f4")
    (one, first), (three, third) = (
        recover(data, "--prior", DECODER, "--threads", n) for n in (1, 3)
    )
    assert first == third and np.array_equal(one, three)
    assert first["data_passes"] <= 5 and cosine(one, spike) > 0.85 and first["p_value"] < 0.01


@pytest.mark.parametrize("model", ["wishart", "wigner"])
def test_simulated_spikes_follow_their_model(model):
    np.save("spike.npy", np.arange(300.0))
    extra = ("--samples", 4000) if model == "wishart" else ()
    planted(
        "simulate",
        "spike",
        "--model",
        model,
        "--spike",
        "spike.npy",
        "--amplitude",
        3,
        "--noise",
        0.5,
        "--out",
        "data.npy",
        "--truth",
        "truth.csv",
        *extra,
    )
    data, truth = np.load("data.npy"), np.loadtxt("truth.csv")
    assert np.linalg.norm(truth) == pytest.approx(3) and cosine(truth, np.arange(300)) > 0.999999
    if model == "wishart":
        assert np.var(data @ truth / 3) == pytest.approx(9.25, rel=0.08)
        assert np.var(data[:, 0]) == pytest.approx(0.25, rel=0.08)
    else:
        noise = (data - np.outer(truth, truth)) * np.sqrt(300) / 0.5
        assert np.array_equal(data, data.T)
        assert np.var(noise[np.triu_indices(300, 1)]) == pytest.approx(1, rel=0.03)
        assert np.var(np.diag(noise)) == pytest.approx(2, rel=0.3)
