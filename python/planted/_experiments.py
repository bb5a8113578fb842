"""Simulation and theory: the commands of the same names, as functions."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._calls import create_options, lists_options, run, set_input
from ._library import unmasked, view
from ._prior import FilePath, Prior, as_prior
from ._results import Result


def _check_subject(subject: str, *others: str, **spike_inputs: object) -> None:
    if subject not in ("spike", *others):
        choices = " or ".join(f"'{other}'" for other in others)
        raise ValueError(f"the first argument must be 'spike' or {choices}, not {subject!r}")
    for name, value in spike_inputs.items():
        if subject != "spike" and value is not None:
            raise TypeError(f"{name} applies only to 'spike'")


@lists_options("sgd")
def sgd(
    link: str, dim: int | None = None, *, data: ArrayLike | None = None, **options: Any
) -> Result:
    """Simulate spherical SGD on y = link(x . theta).

    Parameters
    ----------
    link : str
    dim : int, optional
        Required without `data`.
    data : array-like of shape (n_samples, dim), optional
        Your own rows to draw the inputs from, in place of `inputs` and `dim`.

    Returns
    -------
    Result
        The arrays `final_overlap` and `hitting_time`, with an entry a trial, which `to_frame`
        tabulates; with `records`, also the `trajectory` that `plot` draws.
    """
    settings = create_options("sgd", {"link": link, "dim": dim, **options})
    if data is not None:
        set_input(settings, "data", data)
    return run("sgd_run", options=settings)


@lists_options("two_layer")
def two_layer(teacher: str, dim: int, **options: Any) -> Result:
    """Simulate SGD for a two-layer student, and solve its limiting ODE.

    Parameters
    ----------
    teacher : str
        An expression in the indices z1 to z8, such as "z1 + z1*z2".
    dim : int

    Returns
    -------
    Result
        The arrays `final_risk` and `hitting_time`, with an entry a trial, which `to_frame`
        tabulates; and the risks `trajectory` and `predicted_risk`, which `plot` draws.
    """
    settings = create_options("two_layer", {"teacher": teacher, "dim": dim, **options})
    return run("two_layer_run", options=settings)


@lists_options("index_landscape", "spike_landscape")
def landscape(
    subject: Literal["index", "spike"],
    *,
    prior: Prior | FilePath | None = None,
    data: ArrayLike | None = None,
    **options: Any,
) -> Result:
    """Compute the landscape of SGD's loss, or of a network's objective.

    Parameters
    ----------
    subject : {"index", "spike"}
    prior : Prior or path-like
        For "spike": a bias-free ReLU network.
    data : array-like of shape (n_samples, dim), optional
        For "index": your own inputs, in place of `inputs` and `dim`.

    Returns
    -------
    Result
        The arrays `overlap`, `loss` and `drift`, or `objective` and `expected`, and much else.
    """
    _check_subject(subject, "index", prior=prior)
    if subject == "spike" and data is not None:
        raise TypeError("data applies only to 'index'")
    given = as_prior(prior) if data is None else view(data)
    job = f"{subject}_landscape"
    return run(job, given, options=create_options(job, options))


@lists_options("spike_plan", "sgd_plan", "two_layer_plan")
def plan(
    subject: Literal["spike", "sgd", "two-layer"],
    *,
    prior: Prior | FilePath | None = None,
    **options: Any,
) -> Result:
    """Predict the samples that a spike needs, or the steps that SGD does.

    Parameters
    ----------
    subject : {"spike", "sgd", "two-layer"}
    prior : Prior or path-like, optional
        For "spike": gives the sizes, in place of `network`, or of `length` and `latent_dim`.

    Returns
    -------
    Result
        `samples` and `pca_samples`; `step`, `steps` and `restarts`; or `predicted_risk`.
    """
    _check_subject(subject, "sgd", "two-layer", prior=prior)
    inputs = [as_prior(prior)] if subject == "spike" else []
    job = f"{subject.replace('-', '_')}_plan"
    return run(job, *inputs, options=create_options(job, options))


def _as_spikes(spike: ArrayLike, options: Mapping[str, Any]) -> tuple[ArrayLike, tuple[int, ...]]:
    """A row for each spike, and the shape of one. The options say whether there are several."""
    listed = options.get("amplitudes", 1)
    amplitudes = listed.split(",") if isinstance(listed, str) else listed
    array = unmasked(spike)
    if float(options.get("components") or np.size(amplitudes)) > 1 and array.ndim > 1:
        return array.reshape(len(array), -1), array.shape[1:]
    return array.ravel(), array.shape


@lists_options("spike_simulate", "index_simulate")
def simulate(
    subject: Literal["spike", "index"],
    *,
    prior: Prior | FilePath | None = None,
    spike: ArrayLike | None = None,
    **options: Any,
) -> Result:
    """Draw data with a known answer.

    Parameters
    ----------
    subject : {"spike", "index"}
    prior : Prior or path-like, optional
        For "spike": draw the spikes from it.
    spike : array-like, optional
        For "spike": plant this signal instead. With `components` or `amplitudes`, its first axis
        runs over several signals.

    Returns
    -------
    Result
        The arrays `data` and `truth`, and with `background_rows` also `background`. For "spike",
        `truths` has a row for each spike, and Wishart samples keep a spike's shape. For "index",
        `X` and `y` are views of the data's inputs and of its last column.
    """
    _check_subject(subject, "index", prior=prior, spike=spike)
    if spike is not None:
        spike, shape = _as_spikes(spike, options)
        if options.get("shape") is None and len(shape) > 1:
            options["shape"] = shape
    settings = create_options(f"{subject}_simulate", options)
    if subject == "spike":
        source, given = as_prior(prior), None if spike is None else view(unmasked(spike))
        result = run("spike_simulate", source, given, options=settings)
        if result["model"] == "wishart":
            shape = np.squeeze(result["truth"].reshape(result["shape"].astype(int))).shape
            for key in result.keys() & {"data", "background"}:
                result[key] = result[key].reshape(-1, *shape)
        return result
    result = run("index_simulate", options=settings)
    result.update(X=result["data"][:, :-1], y=result["data"][:, -1])
    return result


def _as_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key.replace("_", "-"): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [_as_json(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value


def _read_exactly(path: Path) -> pd.DataFrame:
    """pandas's own parser can miss a number's last bit."""
    frame = pd.read_csv(path)
    floats = list(frame.select_dtypes(float))
    frame[floats] = pd.read_csv(path, usecols=floats, dtype=object).astype(float)
    return frame


@lists_options("sweep")
def sweep(
    spec: Mapping[str, Any] | FilePath, out: FilePath | None = None, **options: Any
) -> Result:
    """Run an experiment over a grid, with many trials in each cell.

    Parameters
    ----------
    spec : dict or path-like
        As for ``planted sweep``. In a dict, a setting may be spelt with underscores.
    out : path-like, optional
        The folder to keep the sweep in, and to resume from. By default nothing is kept.

    Returns
    -------
    Result
        The DataFrames `trials` and `summary`, unless only a shard was run.
    """
    if isinstance(spec, Mapping):
        text, home = json.dumps(_as_json(spec)).encode(), None
    else:
        text, home = Path(spec).read_bytes(), os.fsencode(Path(spec).parent)
    settings = create_options("sweep", options)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch if out is None else out)
        result = run("sweep_run", text, home, os.fsencode(folder), options=settings)
        for name in ("trials", "summary") if "summary" in result else ():
            result[name] = _read_exactly(folder / f"{name}.csv")
    return result
