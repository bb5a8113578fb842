"""`prior fit` on examples that share sources, or are not aligned."""

from pathlib import Path

import numpy as np
import pytest
from helpers import cosine, planted, recover, refusal, wishart

LENGTH = 120
SMALL_VAE = "--kind vae --hidden 48 --latent-dim 8 --epochs 150"


def units(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def people(seed, sizes):
    """Each person is a draw from one Gaussian, and varies a little about it."""
    rng, spread = np.random.default_rng(seed), 0.3 / (1 + np.arange(LENGTH)) ** 0.6
    labels = np.repeat(np.arange(len(sizes)), sizes)
    own = np.eye(LENGTH)[0] + spread * rng.standard_normal((len(sizes), LENGTH))
    return units(own[labels] + 0.005 * rng.standard_normal((len(labels), LENGTH))), labels


EXAMPLES, LABELS = people(0, np.random.default_rng(0).integers(15, 45, 40))
STRANGERS = people(1, [1] * 2000)[0]
SHUFFLE = np.random.default_rng(2).permutation(len(LABELS))


def fit(examples, *flags):
    np.save("examples.npy", examples)
    return planted("prior fit examples.npy --out prior.safetensors", *flags)


def fit_shuffled(*flags):
    np.save("groups.npy", LABELS[SHUFFLE])
    return fit(EXAMPLES[SHUFFLE], "--groups groups.npy", *flags)


@pytest.mark.parametrize(
    ("fitter", "hold_out"), [(lambda: fit(EXAMPLES), "runs"), (fit_shuffled, "groups")]
)
def test_the_prior_is_honest_about_a_new_source(fitter, hold_out):
    report = fitter()
    assert (report["hold_out"], report["clusters"], report["warnings"]) == (hold_out, 1, [])
    factors = np.linalg.svd(EXAMPLES - EXAMPLES.mean(0), full_matrices=False)[2]
    energies = np.mean(((STRANGERS - EXAMPLES.mean(0)) @ factors.T) ** 2, axis=0)
    assert report["misfit"] == pytest.approx(energies[report["rank"] :].sum(), rel=0.3)
    planted("prior sample prior.safetensors --count 4000 --out drawn.npy")
    drawn = np.mean(((np.load("drawn.npy") - EXAMPLES.mean(0)) @ factors.T) ** 2, axis=0)
    assert drawn[:10].sum() == pytest.approx(energies[:10].sum(), rel=0.3)


def test_random_rows_flatter_either_kind():
    assert fit(EXAMPLES, "--hold-out rows")["clusters"] > 8
    flattered = fit(EXAMPLES, SMALL_VAE, "--hold-out rows")["misfit"]
    for report in (fit(EXAMPLES, SMALL_VAE), fit_shuffled(SMALL_VAE)):
        assert report["misfit"] > 2 * flattered


def test_independent_examples_are_held_out_at_random():
    assert fit(STRANGERS[:500])["hold_out"] == "rows"
    assert fit(np.tile(STRANGERS[0], (500, 1)))["hold_out"] == "rows"


def test_sorted_classes_are_not_taken_for_sources():
    examples, _ = people(3, [150] * 6)
    ordered, mixed = fit(examples), fit(np.random.default_rng(0).permutation(examples))
    assert ordered["clusters"] >= 6 and "give --groups" in ordered["warnings"][0]
    assert ordered["misfit"] == pytest.approx(mixed["misfit"], rel=0.2)


@pytest.mark.parametrize("count", [20, 21, 39, 41, 83])
def test_runs_of_few_examples(count):
    assert 0 < fit(STRANGERS[:count], "--hold-out runs")["misfit"] < 1


def test_threads_do_not_change_the_prior():
    priors = set()
    for threads in (1, 2):
        fit(EXAMPLES[:300], "--shifts 2 --threads", threads)
        priors.add(Path("prior.safetensors").read_bytes())
    assert len(priors) == 1


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "{label}"),
        ("", "p{label}"),
        ("", "Anne Smith {label}"),
        ("person\n", "{label}.5"),
        ("person\n", "p{label}"),
        (",person\n", "{row},p{label}"),
    ],
)
def test_labels_in_a_text_file(header, line):
    lines = (line.format(row=row, label=label) for row, label in enumerate(LABELS[SHUFFLE]))
    Path("groups.csv").write_text(header + "\n".join(lines) + "\n")
    assert fit(EXAMPLES[SHUFFLE], "--groups groups.csv") == fit_shuffled()


@pytest.mark.parametrize(("column", "label"), [(0, "p{}"), (3, "{}"), (LENGTH, "p{}")])
def test_labels_in_a_column(column, label):
    rows = [list(range(LENGTH)), *EXAMPLES[SHUFFLE].tolist()]
    for row, name in zip(rows, ["person", *map(label.format, LABELS[SHUFFLE])], strict=True):
        row.insert(column, name)
    Path("table.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    command = "prior fit table.csv --out prior.safetensors --groups"
    assert planted(command, "person") == fit_shuffled()
    assert "neither a file nor a column" in refusal(1, command, "subject")


def test_labels_follow_their_rows_past_rows_of_zeros():
    np.save("groups.npy", np.r_[np.arange(100, 400), LABELS])
    assert fit(np.r_[np.zeros((300, LENGTH)), EXAMPLES], "--groups groups.npy")["groups"] == 40


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "b"] * 19, "38 group labels for 40 examples"),
        (["a", "b"] * 20 + ["a"], "41 group labels for 40 examples"),
        (["a"] * 40, "one group"),
        (["a"] * 38 + ["b"] * 2, "outside the largest group"),
        (["a", "b", "", "b"] * 10, "line 3 has no label"),
        (["1", "NA"] * 20, "example 2 has no group label"),
        (["1,2,3"] * 40, "one label on each line"),
    ],
)
def test_bad_labels(labels, message):
    np.save("examples.npy", STRANGERS[:40])
    Path("groups.csv").write_text("\n".join(labels) + "\n")
    assert message in refusal(1, "prior fit examples.npy --out p.safetensors --groups groups.csv")


def pulses(rng, places):
    times = np.arange(LENGTH) - 60 - places[:, None]
    return units(np.exp(-((times / rng.uniform(2, 3, (len(places), 1))) ** 2)))


def test_shifts_recover_a_signal_that_is_not_aligned():
    rng = np.random.default_rng(4)
    examples, spikes = pulses(rng, np.zeros(200)), pulses(rng, np.array([-8, -5, 4, 7]))
    samples = [wishart(rng, 1.2 * spike, 100) for spike in spikes]
    scores = []
    for shifts in (0, 8):
        fit(examples, "--shifts", shifts)
        estimates = (recover(data, "--prior prior.safetensors")[0] for data in samples)
        scores.append(np.mean(list(map(cosine, estimates, spikes))))
    assert scores[1] > max(0.9, scores[0] + 0.1)


def test_an_image_moves_along_both_axes():
    image = np.zeros((9, 11))
    image[4, 5] = 1
    fit(np.tile(image, (40, 1, 1)), "--shifts 2 --clusters 1")
    planted("prior sample prior.safetensors --count 2000 --out drawn.npy")
    expected = np.zeros((9, 11))
    expected[2:7, 3:8] = 1 / 25
    assert np.load("drawn.npy").mean(0) == pytest.approx(expected.ravel(), abs=0.02)
    assert "below 9" in refusal(2, "prior fit examples.npy --out p.safetensors --shifts 9")


def test_copies_do_not_straddle_the_hold_out():
    """A copy of a slow wave is nearly the wave itself, so a leak would make the misfit vanish."""
    rng = np.random.default_rng(5)
    waves = rng.standard_normal((25, 60)) @ np.cos(np.outer(range(60), np.linspace(0, np.pi, 2000)))
    assert fit(waves, "--shifts 2")["misfit"] > 0.4
