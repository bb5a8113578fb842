"""ONNX's own test cases, as Debian ships them. Each is computed rightly, or refused by name.

data/onnx/conformance.txt pins which. Other versions of ONNX have other cases: a pinned case that is
absent is skipped, and one that is not pinned may be refused, but never computed wrongly.
"""

import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from helpers import BUILD, DATA, execute
from onnx import helper, numpy_helper

CASES = Path("/usr/share/libonnx-testdata/data/node")
# ONNX's reference aligns the last corner with a fraction of a pixel; PyTorch, with a whole one.
UNLIKE_PYTORCH = "test_resize_downsample_scales_linear_align_corners"
PINNED = dict(line.split() for line in (DATA / "onnx/conformance.txt").read_text().splitlines()[1:])
OPERATORS = """Gemm MatMul Conv ConvTranspose BatchNormalization Resize Upsample DepthToSpace Relu
LeakyRelu PRelu Elu Selu Sigmoid HardSigmoid HardSwish Tanh Softplus Clip Add Sub Mul Div Pow Neg
Abs Sqrt Exp Log Erf Sin Cos Less Greater Reshape Flatten Squeeze Unsqueeze Transpose Concat Slice
Gather Pad Expand Identity Dropout InstanceNormalization LayerNormalization ReduceSum ReduceMean
ReduceMax ReduceMin ReduceSumSquare ReduceL1 ReduceL2 ReduceLogSum GlobalAveragePool
GlobalMaxPool AveragePool MaxPool Softmax LogSoftmax Tile Split Max Min Sum Mean Reciprocal
LessOrEqual GreaterOrEqual Sign Softsign Celu"""


def as_decoder(model, inputs):
    """The first input comes from the latents, and the others become weights."""
    node = model.graph.node[0]
    shape = np.array(inputs[0].shape, "i8")
    names = ["latent shape", *(port.name for port in model.graph.input[1:])]
    weights = map(numpy_helper.from_array, [shape, *inputs[1:]], names)
    graph = helper.make_graph(
        [helper.make_node("Reshape", ["latents", "latent shape"], [node.input[0]]), node],
        "decoder",
        [helper.make_tensor_value_info("latents", 1, [1, inputs[0].size])],
        model.graph.output[:1],
        list(weights),
    )
    opset = helper.make_opsetid("", max(9, model.opset_import[0].version))
    return helper.make_model(graph, opset_imports=[opset])


def agrees(model, inputs, expected):
    """False if the model is refused."""
    onnx.save(as_decoder(model, inputs), "model.onnx")
    np.save("z.npy", inputs[0].reshape(1, -1))
    done = execute("prior sample model.onnx --latents z.npy --out g.npy")
    if done.returncode:
        assert done.returncode == 1 and done.stderr.startswith("planted")
        return False
    np.testing.assert_allclose(
        np.load("g.npy")[0], expected.ravel(), 1e-4, 1e-5, err_msg=model.graph.name
    )
    # This also sends the network through a buffer and back.
    assert subprocess.check_output([BUILD / "tests/replay", "model.onnx"]) == b"accepted\n"
    return True


def tensors(folder, role):
    return [
        numpy_helper.to_array(onnx.load_tensor(str(path)))
        for path in sorted(folder.glob(f"*_0/{role}_*"))
    ]


def takes_floats(graph):
    """Pad's modes are tested on integers, which it treats no differently."""
    types = [port.type.tensor_type.elem_type for port in graph.input]
    return types[:1] == [onnx.TensorProto.FLOAT] or graph.node[0].op_type == "Pad"


@pytest.fixture(scope="module")
def models():
    loaded = {path.parent: onnx.load(str(path)) for path in CASES.glob("*/model.onnx")}
    return {
        folder: model
        for folder, model in loaded.items()
        if len(model.graph.node) == 1 and takes_floats(model.graph)
    }


@pytest.mark.parametrize("operator", OPERATORS.split())
def test_operator(operator, models):
    outcomes = {
        folder.name.removeprefix("test_"): (
            "passes"
            if agrees(model, tensors(folder, "input"), tensors(folder, "output")[0])
            else "refused"
        )
        for folder, model in models.items()
        if model.graph.node[0].op_type == operator and folder.name != UNLIKE_PYTORCH
    }
    assert outcomes == {name: PINNED.get(name, outcome) for name, outcome in outcomes.items()}
    assert "passes" in outcomes.values()


def test_every_pinned_case_that_is_installed_is_tried(models):
    installed = {name for name in PINNED if (CASES / f"test_{name}").exists()}
    tried = {
        folder.name.removeprefix("test_")
        for folder, model in models.items()
        if model.graph.node[0].op_type in OPERATORS.split()
    }
    assert installed and installed <= tried
