import matplotlib.pyplot as plt
import numpy as np
import planted
import pytest

WAVES = np.sin(np.outer([1, 2, 3], np.linspace(0, 2 * np.pi, 120))) / 60**0.5


@pytest.fixture(autouse=True)
def without_old_figures():
    yield
    plt.close("all")


def mixed(spikes=WAVES, amplitudes=(2, 6, 4)):
    return planted.simulate("spike", spike=spikes, amplitudes=amplitudes, samples=300).data


def panels(ax):
    """By the first words of their titles. Drawing them also checks the layout."""
    ax.figure.canvas.draw()
    return {each.get_title().split("\n")[0].split(" (")[0]: each for each in ax.figure.axes}


def test_several_spikes_are_simulated_from_rows_or_images():
    images = WAVES.reshape(3, 10, 12)
    result = planted.simulate("spike", spike=images, amplitudes=[3, 2, 1], samples=5, noise=0)
    assert result.data.shape == (5, 10, 12) and result.components == 3
    assert np.linalg.norm(result.truths, axis=1) == pytest.approx([3, 2, 1])
    assert np.linalg.matrix_rank(np.r_[result.data.reshape(5, -1), WAVES], 1e-4) == 3
    assert planted.simulate("spike", spike=images, samples=5).data.shape == (5, 3, 10, 12)
    for spike in (images, WAVES[0]):
        with pytest.raises(ValueError, match="does not match"):
            planted.simulate("spike", spike=spike, components=2)


def test_each_estimate_stands_beside_its_truth_and_pca_s():
    data = mixed()
    recovery = planted.SpikeRecovery(n_components=4, with_spectrum=True).fit(data, truth=WAVES)
    first = recovery.plot(X=data)
    drawn = {title.removesuffix(", negated"): ax for title, ax in panels(first).items()}
    assert first is drawn["Estimate 1"] and len(drawn) == 3 + 4 + 4 + 2
    for j, row in enumerate((2, 3, 1)):
        trio = [drawn[name] for name in (f"Truth {row}", f"PCA {j + 1}", f"Estimate {j + 1}")]
        assert len({ax.get_subplotspec().rowspan for ax in trio}) == 1
        curves = [ax.lines[-1].get_ydata() for ax in trio]
        assert np.array_equal(curves[2], recovery.estimates_[j]) and np.corrcoef(curves).min() > 0.8
        assert f"amplitude {recovery.amplitudes_[j]:.3g}, p < 0.002" in trio[2].get_title()
    assert "not a finding" in drawn["Estimate 4"].get_title()
    assert drawn["Estimate 4"].lines[0].get_alpha() < 0.5

    eigenvalues = np.linalg.eigvalsh(np.cov(data.T))[::-1][:14] / recovery.noise_**2
    assert drawn["Spectrum"].collections[0].get_offsets().data[:, 1] == pytest.approx(
        eigenvalues, 0.02
    )
    strengths = recovery.transform(data) / recovery.amplitudes_
    assert np.array_equal(drawn["Scores"].collections[0].get_offsets(), strengths[:, :2])


def test_images_stand_in_columns_and_a_missed_truth_is_shown():
    images = WAVES.reshape(3, 10, 12)
    data = mixed(images, (0, 6, 4))
    drawn = panels(planted.SpikeRecovery(n_components="auto").fit(data, truth=images).plot())
    assert "not found" in drawn["Truth 1"].get_title()
    assert drawn["PCA 2"].get_subplotspec().colspan == drawn["Estimate 2"].get_subplotspec().colspan
    assert [ax.images[0].get_array().shape for ax in drawn.values() if ax.images] == [(10, 12)] * 7


def test_many_components_stand_alone():
    recovery = planted.SpikeRecovery(n_components=13, with_pca=True).fit(mixed())
    assert set(panels(recovery.plot())) == {"Spectrum", *(f"Estimate {j}" for j in range(1, 14))}


def test_no_component_leaves_the_spectrum():
    data = mixed(amplitudes=(0, 0, 0))
    with pytest.warns(UserWarning, match="pure noise"):
        recovery = planted.SpikeRecovery(n_components="auto").fit(data)
    ax = recovery.plot(X=data)
    assert ax.figure.axes == [ax] and ax.get_title().startswith("No signal")
    assert ax.collections[0].get_offsets()[0, 1] < ax.lines[0].get_ydata()[0]


def test_given_axes_get_the_first_component_alone():
    recovery, ax = planted.SpikeRecovery(n_components=3).fit(mixed()), plt.subplots()[1]
    assert recovery.plot(ax) is ax and ax.figure.axes == [ax]
    assert np.array_equal(ax.lines[-1].get_ydata(), recovery.estimate_)
    with pytest.raises(ValueError, match="figure of their own"):
        recovery.plot(ax, X=mixed())


def test_a_sparse_spike_has_a_dot_on_each_of_its_entries():
    spike = np.arange(1000) % 125 == 0
    data = planted.simulate("spike", spike=2.0 * spike, samples=100).data
    ax = planted.SpikeRecovery(structure="sparse", column_noise="even").fit(data).plot()
    assert np.array_equal(ax.lines[-1].get_markevery(), spike)


def test_a_loaded_recovery_can_be_drawn():
    planted.SpikeRecovery(n_components=3).fit(mixed()).save("recovery.safetensors")
    drawn = panels(planted.SpikeRecovery.load("recovery.safetensors").plot(X=mixed()))
    assert set(drawn) == {"Estimate 1", "Estimate 2", "Estimate 3", "Scores"}
