"""Calling a job: keywords become options, statuses exceptions, and warnings Python's."""

import ctypes
import inspect
import itertools
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._library import Error, Handle, OptionInfo, library, view
from ._results import Result, read_result

Function = TypeVar("Function", bound=Callable[..., Any])
_IO_FAILED, _NO_MEMORY = 3, 4
_SPELL_PYTHON = 1


class PlantedWarning(UserWarning):
    """Something that a job noticed about the data, or about what its result is worth."""


def call(name: str, *arguments: Any) -> None:
    """Calls `planted_NAME`, without the GIL."""
    error = Error()
    status = getattr(library, f"planted_{name}")(*arguments, error)
    message = error.message.decode(errors="replace")
    if status == _IO_FAILED:
        raise OSError(error.system_code, message)
    if status:
        raise (MemoryError if status == _NO_MEMORY else ValueError)(message)


def to_bytes(kind: str, handle: Any) -> bytes:
    """Calls `planted_KIND_to_bytes`, first for the size and then for the content."""
    size = ctypes.c_int64()
    call(f"{kind}_to_bytes", handle, None, 0, size)
    buffer = ctypes.create_string_buffer(size.value)
    call(f"{kind}_to_bytes", handle, buffer, len(buffer), size)
    return buffer.raw


def _describe(options: Handle) -> Iterator[OptionInfo]:
    entries = (library.planted_options_describe(options, i) for i in itertools.count())
    return (entry.contents for entry in itertools.takewhile(bool, entries))


def _spell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if np.ndim(value) > 1:
        return _spell(np.ravel(value))
    return ",".join(map(str, value)) if np.ndim(value) else str(value)


def create_options(job: str, keywords: Mapping[str, Any]) -> Handle:
    """None leaves an option at its default."""
    create = getattr(library, f"planted_{job}_options_create")
    create.restype = ctypes.c_void_p
    options = Handle("options")
    options.slot[0] = create()
    if not options.slot[0]:
        raise MemoryError
    library.planted_options_set_spelling(options, _SPELL_PYTHON)
    known = [info.name.decode().replace("-", "_") for info in _describe(options)]
    # A job runs on a thread of its own, which would not see a limit that threadpoolctl set on this.
    if "threads" in known and keywords.get("threads") is None:
        keywords = {**keywords, "threads": library.planted_default_threads()}
    for keyword, value in keywords.items():
        if keyword not in known:
            raise TypeError(f"unexpected keyword '{keyword}'; the options are {', '.join(known)}")
        if value is not None:
            call("options_set", options, keyword.replace("_", "-").encode(), _spell(value).encode())
    return options


def set_input(options: Handle, name: str, values: ArrayLike) -> None:
    matrix = view(values)
    options.borrowed.append(matrix)
    call("options_set_input", options, name.encode(), matrix)


def _warn(message: str) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, PlantedWarning, stacklevel=level)


def run(name: str, *inputs: Any, options: Handle, makes: Handle | None = None) -> Result:
    """Runs a job on a thread of its own, so that this one can take Ctrl-C.

    OpenMP's pool then also ends with the job, which keeps a later fork safe.
    """
    result = Handle("result")
    outputs = [handle for handle in (makes, result) if handle]
    executor = ThreadPoolExecutor(1)
    job = executor.submit(lambda: call(name, *inputs, options, *(out.slot for out in outputs)))
    try:
        job.result()
    finally:
        # A job that is slow to hear this ends in the background, and holds all that it uses.
        library.planted_options_cancel(options)
        executor.shutdown(wait=bool(wait([job], timeout=0.5).done))
    report = read_result(result)
    for message in report["warnings"]:
        _warn(message)
    return report


def lists_options(*jobs: str) -> Callable[[Function], Function]:
    """Ends a docstring with the jobs' own tables of options."""

    def extend(function: Function) -> Function:
        lines = ["", "", "Other Parameters", "----------------"]
        for job in jobs:
            for info in _describe(create_options(job, {})):
                if info.name.decode() in inspect.signature(function).parameters:
                    continue
                scope = f", for {job.replace('_', ' ')}" if len(jobs) > 1 else ""
                kind = {b"N": "int", b"X": "float", None: "bool"}.get(info.placeholder, "str")
                choices = (info.placeholder or b"").decode()
                kind = f"{{{choices.replace('|', ', ')}}}" if "|" in choices else kind
                default = f", default {info.default.decode()}" if info.default else ""
                lines.append(f"{info.name.decode().replace('-', '_')} : {kind}{default}{scope}")
                lines.append(textwrap.indent(textwrap.fill(info.help.decode()), "    "))
        function.__doc__ = inspect.cleandoc(function.__doc__ or "") + "\n".join(lines)
        return function

    return extend
