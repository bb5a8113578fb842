"""Running planted and its peers, and printing what was measured."""

import gzip
import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

BUILD = Path(os.environ.get("PLANTED_BUILD", "build")).resolve()
ROOT = Path(__file__).resolve().parent.parent
Report = dict[str, Any]
T = TypeVar("T")


def environment() -> dict[str, str]:
    """planted runs in the caller's own environment, whatever was changed here for the peers."""
    return dict(json.loads(os.environ["PLANTED_ENVIRONMENT"]))


def planted(*arguments: object) -> Report:
    """The JSON report, with the process's peak memory in MB under "memory", and its "wall" seconds.

    Texts are split at spaces.
    """
    words = [word for argument in arguments for word in str(argument).split()]
    command = ["/usr/bin/time", "-f", "%M", str(BUILD / "planted"), *words, "--json", "--quiet"]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=environment())
    wall = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(done.stderr)
    memory = int(done.stderr.split()[-1]) * 1024 / 1e6
    return {**json.loads(done.stdout), "memory": memory, "wall": wall}


def fastest_report(*arguments: object, repeats: int = 5) -> Report:
    return min((planted(*arguments) for _ in range(repeats)), key=lambda report: report["seconds"])


def recovery_seconds(method: str, *files: Path, repeats: int = 5) -> float:
    """The library's best time on one thread, repeated in one process as a peer's is."""
    command = [BUILD / "bench_recovery", str(repeats), method, *files]
    return float(subprocess.check_output(list(map(str, command)), env=environment()))


def fastest(work: Callable[[], T], repeats: int = 5) -> tuple[float, T]:
    """The best seconds of a peer, and its result. The first run, which may compile, is untimed."""
    result, best = work(), float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best, result


def fashion_file(split: str) -> Path:
    """Debian's copy of Fashion-MNIST; the split is "train" or "t10k"."""
    return Path(f"/usr/share/datasets/fashion-mnist/{split}-images-idx3-ubyte.gz")


def fashion(split: str) -> NDArray[np.float32]:
    """Its images, one in each row, of unit norm."""
    pixels = np.frombuffer(gzip.decompress(fashion_file(split).read_bytes()), np.uint8, offset=16)
    images = pixels.reshape(-1, 784).astype(np.float32)
    return np.asarray(images / np.linalg.norm(images, axis=1, keepdims=True))


def cosine(a: NDArray[np.floating[Any]], b: NDArray[np.floating[Any]]) -> float:
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def shown(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.3g}" if abs(cell) < 999 else f"{cell:.0f}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(shown, cells)), "|", flush=True)
