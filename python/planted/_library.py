"""The C library: its structures, the types of its functions, and its handles."""

import ctypes
import weakref
from ctypes import POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

library = ctypes.CDLL(str(Path(__file__).with_name("libplanted.so")))


class Error(ctypes.Structure):
    _fields_ = (("message", ctypes.c_char * 512), ("system_code", c_int))


class Matrix(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", c_int),
        ("rows", c_int64),
        ("columns", c_int64),
        ("row_stride", c_int64),
        ("column_stride", c_int64),
        ("streamed", c_int),
    )


class OptionInfo(ctypes.Structure):
    _fields_ = tuple((name, c_char_p) for name in ("name", "placeholder", "default", "help"))


class KeyInfo(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("help", c_char_p),
        ("kind", c_int),
        ("is_integer", c_int),
        ("is_bulk", c_int),
    )


class NamedBytes(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("data", c_char_p), ("size", c_int64))


class Draft(ctypes.Structure):
    _fields_ = (
        ("target", ctypes.c_char * 4096),
        ("path", ctypes.c_char * 4096),
        ("is_stream", c_int),
    )


def _declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(library, f"planted_{name}")
    function.restype, function.argtypes = result, arguments


_HANDLE, _OUT, _MATRIX, _TEXTS = c_void_p, POINTER(c_void_p), POINTER(Matrix), POINTER(c_char_p)
_FALLIBLE: dict[str, tuple[Any, ...]] = {
    "options_set": (_HANDLE, c_char_p, c_char_p),
    "options_set_input": (_HANDLE, c_char_p, _MATRIX),
    "draft_create": (c_char_p, POINTER(Draft)),
    "draft_commit": (POINTER(Draft),),
    "prior_load": (c_char_p, _HANDLE, _OUT),
    "prior_fit": (_MATRIX, _HANDLE, _OUT, _OUT),
    "prior_random": (POINTER(c_int64), c_int, c_uint64, _OUT),
    "prior_describe": (_HANDLE, _OUT),
    "prior_save": (_HANDLE, c_char_p),
    "prior_to_bytes": (_HANDLE, c_void_p, c_int64, POINTER(c_int64)),
    "prior_from_bytes": (c_char_p, c_int64, POINTER(NamedBytes), c_int, _HANDLE, _OUT),
    "prior_sample": (_HANDLE, _MATRIX, _HANDLE, _OUT),
    "spike_recover": (_MATRIX, _HANDLE, _HANDLE, _OUT),
    "spike_fit": (_MATRIX, _HANDLE, _HANDLE, _OUT, _OUT),
    "recovery_set_names": (_HANDLE, _TEXTS, c_int64),
    "recovery_describe": (_HANDLE, _OUT),
    "recovery_apply": (_HANDLE, _MATRIX, _HANDLE, _OUT),
    "recovery_save": (_HANDLE, c_char_p),
    "recovery_load": (c_char_p, _OUT),
    "recovery_to_bytes": (_HANDLE, c_void_p, c_int64, POINTER(c_int64)),
    "recovery_from_bytes": (c_char_p, c_int64, _OUT),
    "spike_simulate": (_HANDLE, _MATRIX, _HANDLE, _OUT),
    "spike_landscape": (_HANDLE, _HANDLE, _OUT),
    "spike_plan": (_HANDLE, _HANDLE, _OUT),
    "table_create": (c_int64, _OUT),
    "table_add_numbers": (_HANDLE, _TEXTS, _MATRIX),
    "table_add_text": (_HANDLE, c_char_p, c_void_p, _TEXTS, c_int32),
    "table_add_factor": (_HANDLE, c_char_p, c_void_p, _TEXTS, c_int32),
    "index_fit_with_prior": (_HANDLE, _HANDLE, _HANDLE, _OUT, _OUT),
    "index_simulate": (_HANDLE, _OUT),
    "index_landscape": (_MATRIX, _HANDLE, _OUT),
    "predict": (_HANDLE, _HANDLE, _HANDLE, _OUT),
    "model_save": (_HANDLE, c_char_p),
    "model_load": (c_char_p, _OUT),
    "model_to_bytes": (_HANDLE, c_void_p, c_int64, POINTER(c_int64)),
    "model_from_bytes": (c_char_p, c_int64, _OUT),
    "sgd_run": (_HANDLE, _OUT),
    "sgd_plan": (_HANDLE, _OUT),
    "two_layer_run": (_HANDLE, _OUT),
    "two_layer_plan": (_HANDLE, _OUT),
    "stream_create": (c_int64, _HANDLE, _OUT),
    "stream_feed": (_HANDLE, _MATRIX, _MATRIX),
    "stream_restore": (_HANDLE, _MATRIX),
    "stream_result": (_HANDLE, _OUT),
    "stream_model": (_HANDLE, _TEXTS, _OUT),
    "sweep_run": (c_char_p, c_char_p, c_char_p, _HANDLE, _OUT),
}
for _name, _arguments in _FALLIBLE.items():
    _declare(_name, c_int, *_arguments, POINTER(Error))
for _name in ("options", "prior", "table", "model", "recovery", "stream", "result"):
    _declare(f"{_name}_free", None, _HANDLE)
_declare("version", c_char_p)
_declare("default_threads", c_int)
_declare("options_cancel", None, _HANDLE)
_declare("options_describe", POINTER(OptionInfo), _HANDLE, c_int)
_declare("options_set_spelling", None, _HANDLE, c_int)
_declare("result_describe", POINTER(KeyInfo), _HANDLE, c_char_p)
_declare("result_key", c_char_p, _HANDLE, c_int)
_declare("result_kind", c_int, _HANDLE, c_char_p)
_declare("result_number", c_double, _HANDLE, c_char_p)
_declare("result_text", c_char_p, _HANDLE, c_char_p)
_declare("result_texts", _TEXTS, _HANDLE, c_char_p, POINTER(c_int64))
_declare("result_matrix", Matrix, _HANDLE, c_char_p)


class Handle:
    """Owns one of the library's objects. A call fills it through `slot`."""

    def __init__(self, kind: str) -> None:
        self._as_parameter_ = c_void_p()
        self.slot = ctypes.pointer(self._as_parameter_)
        self.borrowed: list[object] = []
        free = getattr(library, f"planted_{kind}_free")
        weakref.finalize(self, free, self._as_parameter_).atexit = False


def texts(items: list[str]) -> Any:
    return (c_char_p * len(items))(*(item.encode() for item in items))


def unmasked(values: ArrayLike) -> NDArray[Any]:
    """A masked cell becomes missing: NaN among numbers, and otherwise None."""
    if not isinstance(values, np.ma.MaskedArray) or not np.ma.is_masked(values):
        return np.asarray(values)
    array = np.asarray(values)
    is_numeric = array.dtype.kind in "biufc"
    copy = array.astype(np.promote_types(array.dtype, np.float32) if is_numeric else object)
    copy[values.mask] = np.nan if is_numeric else None
    return copy


def view(values: ArrayLike) -> Matrix:
    """Axes after the first are flattened. Native float32 and float64 numbers are not copied."""
    array = unmasked(values)
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if array.dtype not in (np.float32, np.float64) or not array.flags.aligned:
        array = array.astype(np.float32 if np.can_cast(array.dtype, np.float32) else np.float64)
    array = np.atleast_2d(array)
    array = array.reshape(len(array), np.prod(array.shape[1:]))
    strides = (stride // array.itemsize for stride in array.strides)
    matrix = Matrix(array.ctypes.data, array.dtype == np.float64, *array.shape, *strides)
    matrix.owner = array
    return matrix
