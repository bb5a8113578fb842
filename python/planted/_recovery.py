"""The library's fitted recovery, which scores and denoises new samples."""

import os
from typing import Any

from numpy.typing import NDArray

from ._calls import call, create_options, run, to_bytes
from ._library import Handle, texts, view
from ._results import Result, read_result


class Recovery(Handle):
    """It pickles as its versioned file."""

    def __init__(self) -> None:
        super().__init__("recovery")

    def read(self, path: str | os.PathLike[str]) -> None:
        call("recovery_load", os.fsencode(path), self.slot)

    def write(self, path: str | os.PathLike[str]) -> None:
        call("recovery_save", self, os.fsencode(path))

    def set_names(self, names: list[str]) -> None:
        call("recovery_set_names", self, texts(names), len(names))

    def describe(self) -> Result:
        result = Handle("result")
        call("recovery_describe", self, result.slot)
        return read_result(result)

    def apply(self, output: str, data: NDArray[Any], threads: int | None) -> NDArray[Any]:
        """`output` is "scores" or "denoised"."""
        options = create_options("recovery_apply", {f"with_{output}": True, "threads": threads})
        values: NDArray[Any] = run("recovery_apply", self, view(data), options=options)[output]
        return values

    def __reduce__(self) -> tuple[type, tuple[()], bytes]:
        return Recovery, (), to_bytes("recovery", self)

    def __setstate__(self, content: bytes) -> None:
        call("recovery_from_bytes", content, len(content), self.slot)
