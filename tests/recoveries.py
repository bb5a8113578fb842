"""Scoring and denoising through the command line, and saved recoveries as NumPy sees them."""

import json
import struct
from pathlib import Path

import numpy as np
from helpers import planted
from recordings import LENGTH, PLACES

TYPES = {"F64": "<f8", "F32": "<f4", "I64": "<i8", "U8": "u1"}
OUTPUTS = "--scores scores.npy --denoised denoised.npy --threads 1"
SAVED = "recovery.safetensors"


def fit(data, *flags):
    """Returns the scores, the denoised data and the report, and saves the recovery."""
    np.save("data.npy", data)
    report = planted("spike data.npy --save", SAVED, OUTPUTS, *flags)
    return np.load("scores.npy"), np.load("denoised.npy"), report


def apply(data, recovery=SAVED):
    np.save("new.npy", data)
    planted("apply", recovery, "new.npy", OUTPUTS)
    return np.load("scores.npy"), np.load("denoised.npy")


def read_saved(path=SAVED):
    """The metadata and the arrays."""
    content = Path(path).read_bytes()
    start = 8 + struct.unpack("<Q", content[:8])[0]
    header = json.loads(content[8:start])
    metadata, body = header.pop("__metadata__"), content[start:]
    return metadata, {
        name: np.frombuffer(body[slice(*entry["data_offsets"])], TYPES[entry["dtype"]])
        .reshape(entry["shape"])
        .copy()
        for name, entry in header.items()
    }


def write_saved(metadata, arrays, path=SAVED):
    names = {np.dtype(code): name for name, code in TYPES.items()}
    header, body = {"__metadata__": metadata}, b""
    for name, array in arrays.items():
        offsets = [len(body), len(body) + array.nbytes]
        header[name] = {"dtype": names[array.dtype], "shape": array.shape, "data_offsets": offsets}
        body += array.tobytes()
    text = json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + body)


def noise_covariance(metadata, arrays):
    """From the whitener, as docs/formats.md defines it."""
    n = len(arrays["mean"])
    bands = zip(arrays["lags"], arrays["taps"].astype(float), strict=True)
    whitener = sum(np.diag(taps[lag:], -lag) for lag, taps in bands)
    whitener = whitener if len(arrays["lags"]) else np.eye(n)
    factors = arrays["factors"].astype(float)
    whitener = (np.eye(n) + factors.T * (arrays["factor_gains"] - 1) @ factors) @ whitener
    return float(metadata["noise"]) ** 2 * np.linalg.inv(whitener.T @ whitener)


def peaks(rng, rows):
    """Three peaks of random place and width in each row, which no few components span."""
    centres, widths = rng.uniform(10, LENGTH - 10, (2, rows, 3, 1))
    return 3 * np.exp(-(((PLACES - centres) / (2 + widths / 60)) ** 2) / 2).sum(axis=1)


def error(estimate, truth):
    return np.mean((estimate - truth) ** 2)


def best_pca_error(data, clean):
    """At the rank that only the truth could choose."""
    data, clean = data.reshape(len(data), -1), clean.reshape(len(clean), -1)
    mean = data.mean(axis=0)
    left, values, right = np.linalg.svd(data - mean, full_matrices=False)
    return min(error(mean + left[:, :k] * values[:k] @ right[:k], clean) for k in range(60))
