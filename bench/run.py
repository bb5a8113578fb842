"""Runs the named scripts, or all the benchmarks, each in a process confined to its cores."""

import json
import os
import subprocess
import sys
from pathlib import Path

# Each script's threads.
BENCHMARKS = {
    **dict.fromkeys(
        ["sgd", "rules", "spike_speed", "pca", "decoders", "tables", "sums", "reading"], 1
    ),
    "defaults": 1,
    "spike_noise": 1,
    "denoising": 1,
    "learned": 1,
    "fields": 1,
    **dict.fromkeys(["jobs", "priors", "sweeps", "spike_accuracy", "components"], 2),
}
# These take no timings, and run only by name.
CALIBRATIONS = {
    **dict.fromkeys(["spike_theory", "spike_constants", "table_calibration"], 1),
    "table_coverage": 1,
    "sum_calibration": 1,
    "prior_constants": 2,
    "denoising_constants": 1,
    "structure_constants": 1,
}


def run(name: str) -> None:
    threads = (BENCHMARKS | CALIBRATIONS)[name]
    limits = {f"{library}_NUM_THREADS": str(threads) for library in ("OMP", "OPENBLAS", "MKL")}
    # A forced core type would hold the peers' own BLAS below what the processor can do.
    peers = {key: value for key, value in os.environ.items() if key != "OPENBLAS_CORETYPE"}
    cores = sorted(os.sched_getaffinity(0))[:threads]
    subprocess.run(
        [sys.executable, Path(__file__).with_name(f"{name}.py")],
        env={**peers, **limits, "PLANTED_ENVIRONMENT": json.dumps(dict(os.environ))},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        check=True,
    )


if __name__ == "__main__":
    for benchmark in sys.argv[1:] or BENCHMARKS:
        run(benchmark)
