"""The fuzzer's harness, on stored files."""

import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import BUILD, DATA, ROOT


def replay(*paths):
    return subprocess.check_output([BUILD / "tests/replay", *paths], text=True, timeout=60).split()


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        (DATA / "garments.npy", "npy"),
        (DATA / "mixture_v1.safetensors", "safetensors"),
        (DATA / "onnx/upsample.legacy.onnx", "onnx"),
        (DATA / "packed_network_v1.bytes", "bytes"),
        (DATA / "packed_network_v2.bytes", "bytes"),
        (DATA / "model_v1.json", "model"),
        (DATA / "model_v2.json", "model"),
        (DATA / "model_v2_gamma.json", "model"),
        (DATA / "model_v2_sum.json", "model"),
        (DATA / "recovery_v1.safetensors", "recovery"),
        (DATA / "recovery_v1_whitened.safetensors", "recovery"),
        (ROOT / "examples/sweeps/dimensions.json", "sweep"),
    ],
)
def test_every_truncation_of_a_sound_file_is_refused(source, ending):
    content = source.read_bytes().rstrip()
    shutil.copy(source, f"whole.{ending}")
    cuts = [*range(min(200, len(content))), *range(200, len(content), 997)]
    for size in cuts:
        Path(f"{size}.{ending}").write_bytes(content[:size])
    outcomes = replay(f"whole.{ending}", *(f"{size}.{ending}" for size in cuts))
    assert outcomes == ["accepted", *["refused"] * len(cuts)]


@pytest.mark.parametrize(
    "finding", sorted((DATA / "findings").iterdir()), ids=lambda path: path.name
)
def test_what_the_fuzzer_found_passes(finding):
    assert replay(finding) == [finding.name.split("_")[0]]
