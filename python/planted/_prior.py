"""Generative priors."""

import copy
import ctypes
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ._calls import call, create_options, lists_options, run, set_input, to_bytes
from ._library import Draft, Handle, NamedBytes, unmasked, view
from ._results import Result, read_result

FilePath = str | os.PathLike[str]


class Prior:
    """What a spike is expected to look like. It never changes, so threads may share it.

    Make one with `load`, `fit`, `random` or `from_torch`.

    Attributes
    ----------
    info : Result
        Its `kind`, `misfit` and sizes, as ``planted prior info`` gives them.
    shape : tuple of int
        The shape of one signal.
    """

    def __init__(self, handle: Handle) -> None:
        self._as_parameter_ = handle
        # The library cannot write ONNX, so such a prior keeps its files; the model is the first.
        self._onnx: dict[str, bytes] = {}
        described = Handle("result")
        call("prior_describe", handle, described.slot)
        self.info: Result = read_result(described)
        self.shape: tuple[int, ...] = tuple(map(int, self.info["shape"]))

    @classmethod
    def load(
        cls,
        path: FilePath,
        activations: str | Sequence[str] | None = None,
        *,
        decoder_output: str | int | None = None,
        fixed_inputs: Mapping[str, ArrayLike] | None = None,
    ) -> "Prior":
        """Read a saved prior, an ONNX decoder, or a state dict (.npz, .safetensors).

        Parameters
        ----------
        path : path-like
        activations : sequence of str, optional
            One for each layer of a state dict that has biases, such as ``["relu", "sigmoid"]``.
        decoder_output : str or int, optional
            Which of an ONNX decoder's outputs is the signal, by name or by number from 1.
        fixed_inputs : mapping, optional
            Values for its inputs other than the latents, such as ``{"label": 3}``.
        """
        handle, file = Handle("prior"), Path(path)
        fixed = ";".join(
            f"{name}={','.join(map(repr, np.asarray(values, float).ravel().tolist()))}"
            for name, values in (fixed_inputs or {}).items()
        )
        options = create_options(
            "prior_load",
            {
                "activations": activations,
                "decoder_output": decoder_output,
                "fixed_inputs": fixed or None,
            },
        )
        call("prior_load", os.fsencode(file), options, handle.slot)
        prior = cls(handle)
        # The files alone would not give back a prior that needed choices to load.
        if _is_onnx(file) and decoder_output is None and not fixed:
            names = [file.name, *prior.info.get("external_files", [])]
            prior._onnx = {name: Path(f"{file.parent}/{name}").read_bytes() for name in names}
        return prior

    @classmethod
    @lists_options("prior_fit")
    def fit(
        cls, examples: ArrayLike, *, groups: ArrayLike | None = None, **options: Any
    ) -> "Prior":
        """Learn a prior from clean example signals.

        Parameters
        ----------
        examples : array-like of shape (n_examples, ...)
            About 200 or more. Only their directions count.
        groups : array-like of shape (n_examples,), optional
            A label for each example's source, such as a person. The fit is then judged on sources
            that it has not seen.
        """
        handle, examples = Handle("prior"), unmasked(examples)
        settings = create_options("prior_fit", {"shape": examples.shape[1:] or None, **options})
        if groups is not None:
            set_input(settings, "groups", _group_codes(groups))
        run("prior_fit", view(examples), options=settings, makes=handle)
        return cls(handle)

    @classmethod
    def random(cls, widths: Sequence[int], seed: int = 0) -> "Prior":
        """Draw the paper's network, of ReLU layers without biases.

        Parameters
        ----------
        widths : sequence of int
            From the latent dimension to the signal's length, such as ``(30, 250, 1700)``.
        seed : int, default 0
        """
        handle = Handle("prior")
        call(
            "prior_random", (ctypes.c_int64 * len(widths))(*widths), len(widths), seed, handle.slot
        )
        return cls(handle)

    @classmethod
    def from_torch(cls, module: Any, latent_shape: int | Sequence[int]) -> "Prior":
        """Export a PyTorch decoder through ONNX. It then runs without PyTorch.

        Parameters
        ----------
        module : torch.nn.Module
            Maps a batch of standard normal latents to signals. It is left unchanged.
        latent_shape : int or sequence of int
            The shape of one latent, such as 20 or ``(100, 1, 1)``.
        """
        import torch

        frozen = copy.deepcopy(module).cpu().float().eval()
        # The export writes its batch into the graph, and the library runs a batch of one.
        latents = torch.zeros(1, *np.atleast_1d(latent_shape).tolist())
        with tempfile.TemporaryDirectory() as folder:
            torch.onnx.export(frozen, (latents,), f"{folder}/decoder.onnx", verbose=False)
            return cls.load(f"{folder}/decoder.onnx")

    def save(self, path: FilePath) -> None:
        """Write the prior, for `load` or the command line's ``--prior``.

        Parameters
        ----------
        path : path-like
            Ends in .safetensors for a mixture or a chain of dense layers, or in .onnx for a prior
            that came from ONNX or PyTorch. Its external data, if any, go beside it.
        """
        file = Path(path)
        if file.suffix.lower() == ".safetensors":
            call("prior_save", self, os.fsencode(file))
            return
        if not _is_onnx(file) or not self._onnx:
            raise ValueError(f"the name must end in .safetensors{' or .onnx' * bool(self._onnx)}")
        (_, model), *external = self._onnx.items()
        files = {_inside(file.parent, name): content for name, content in external}
        for target, content in files.items():
            if target.exists() and target.read_bytes() != content:
                raise FileExistsError(f"{target} holds other weights; choose another folder")
        for target, content in files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            _replace(target, content)
        _replace(file, model)

    def sample(
        self, count: int | None = None, *, latents: ArrayLike | None = None, seed: int = 0
    ) -> NDArray[np.float32]:
        """Draw signals, or decode latents.

        Parameters
        ----------
        count : int, default 16
        latents : array-like of shape (n_signals, latent_dim), optional
        seed : int, default 0

        Returns
        -------
        ndarray of shape (n_signals, *shape)
        """
        options = create_options("prior_sample", {"count": count, "seed": seed})
        given = None if latents is None else view(latents)
        return run("prior_sample", self, given, options=options)["samples"].reshape(-1, *self.shape)

    def __repr__(self) -> str:
        return f"Prior(kind={self.info['kind']!r}, shape={self.shape})"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Prior":
        return self

    def __getstate__(self) -> dict[str, bytes]:
        """The content of each file, by name. ONNX stays ONNX, so that `save` can still write it."""
        return self._onnx or {"prior.safetensors": to_bytes("prior", self)}

    def __setstate__(self, files: dict[str, bytes]) -> None:
        (name, content), handle = next(iter(files.items())), Handle("prior")
        named = [NamedBytes(os.fsencode(key), data, len(data)) for key, data in files.items()]
        external = (NamedBytes * len(named))(*named)
        call("prior_from_bytes", content, len(content), external, len(named), None, handle.slot)
        Prior.__init__(self, handle)
        if _is_onnx(name):
            self._onnx = files


def _replace(file: Path, content: bytes) -> None:
    call("draft_create", os.fsencode(file), draft := Draft())
    written = Path(os.fsdecode(draft.path))
    try:
        written.write_bytes(content)
        call("draft_commit", draft)
    finally:
        written.unlink(missing_ok=True)


def _is_onnx(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".onnx")


def _group_codes(groups: ArrayLike) -> NDArray[np.float64]:
    """Numbers for labels of any type; NaN where one is missing."""
    labels = np.asarray(unmasked(groups), dtype=object)
    codes, _ = pd.factorize(labels.ravel())
    return np.where(codes < 0, np.nan, codes).reshape(labels.shape)


def _inside(folder: Path, name: str) -> Path:
    if ".." in Path(name).parts:
        raise ValueError(f"the external data's path '{name}' cannot be moved; export it again")
    return Path(f"{folder}/{name}")


def as_prior(prior: Prior | FilePath | None) -> Prior | None:
    return prior if prior is None or isinstance(prior, Prior) else Prior.load(prior)
