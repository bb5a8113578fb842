"""Each operator's output against NumPy, and its vector-Jacobian product against differences."""

import itertools
import math
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from graphs import check, random, save
from helpers import DATA, ROOT, decode, gradient_error, refusal


@pytest.mark.parametrize("model", sorted(path.name for path in (DATA / "onnx").glob("*.onnx")))
def test_the_exports_of_pytorch_and_keras(model):
    expected = np.load(DATA / "onnx" / f"{model.split('.')[0]}.expected.npz")
    outputs = decode(DATA / "onnx" / model, expected["latents"])
    assert outputs.ravel() == pytest.approx(expected["outputs"].ravel(), abs=1e-5)
    assert gradient_error(DATA / "onnx" / model) < 0.01


@pytest.mark.parametrize("name", ["fashion_mlp", "fashion_conv"])
def test_gradients_of_the_example_decoders(name):
    assert gradient_error(ROOT / f"examples/data/{name}.onnx") < 0.02


def softplus(x):
    return np.log1p(np.exp(x))


SLOPES, MATRIX, BIAS = random(3, 1), random(12, 5), random(5)
CASES = [
    ("Relu", [], {}, lambda x: np.maximum(x, 0)),
    ("LeakyRelu", [], {"alpha": 0.3}, lambda x: np.maximum(x, 0.3 * x)),
    ("Elu", [], {}, lambda x: np.where(x > 0, x, np.expm1(x))),
    ("Selu", [], {}, lambda x: 1.050701 * np.where(x > 0, x, 1.673263 * np.expm1(x))),
    ("PRelu", [SLOPES], {}, lambda x: np.where(x > 0, x, SLOPES * x)),
    ("Sigmoid", [], {}, lambda x: 1 / (1 + np.exp(-x))),
    ("HardSigmoid", [], {}, lambda x: np.clip(0.2 * x + 0.5, 0, 1)),
    ("HardSwish", [], {}, lambda x: x * np.clip(x / 6 + 0.5, 0, 1)),
    ("Mish", [], {}, lambda x: x * np.tanh(softplus(x))),
    ("Softplus", [], {}, softplus),
    ("Erf", [], {}, np.vectorize(math.erf)),
    (
        "Gelu",
        [],
        {"approximate": "tanh"},
        lambda x: x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x**3))) / 2,
    ),
    *((name, [], {}, getattr(np, name.lower())) for name in ("Tanh", "Exp", "Sin", "Cos", "Abs")),
    ("Neg", [], {}, np.negative),
    ("Clip", [None, np.float32(0.5)], {}, lambda x: np.minimum(x, 0.5)),
    ("Pow", [np.float32(3)], {}, lambda x: x**3),
    ("Sub", [SLOPES], {}, lambda x: x - SLOPES),
    ("Div", [2 + abs(SLOPES)], {}, lambda x: x / (2 + abs(SLOPES))),
    ("Mul", [0], {}, np.square),
    ("Transpose", [], {"perm": [0, 2, 1]}, lambda x: x.transpose(0, 2, 1)),
    ("Gather", [[3, -4, 3]], {"axis": 2}, lambda x: x[:, :, [3, 0, 3]]),
    ("Slice", [[-1, 1], [-99, 2**62], [2, 1], [-2, 1]], {}, lambda x: x[:, 1:, ::-2]),
    ("Concat", [0], {"axis": -1}, lambda x: np.concatenate([x, x], 2)),
    *(
        (
            "Pad",
            [[0, 1, 2, 0, 0, 3]],
            {"mode": mode},
            lambda x, mode=mode: np.pad(x, [(0, 0), (1, 0), (2, 3)], mode),
        )
        for mode in ("constant", "reflect", "edge", "wrap")
    ),
]


@pytest.mark.parametrize(
    ("operator", "inputs", "attributes", "wanted"), CASES, ids=[case[0] for case in CASES]
)
def test_single_operators(operator, inputs, attributes, wanted):
    check((3, 4), wanted, (operator, [0, *inputs], attributes))


def test_dense_layers_exported_for_a_fixed_batch():
    gemm = ("Gemm", [1, MATRIX, BIAS], {"alpha": 0.5, "beta": 2.0})
    check(
        (3, 4),
        lambda x: 0.5 * x.reshape(3, 12) @ MATRIX + 2 * BIAS,
        ("Reshape", [0, [7, 12]], {}),
        gemm,
        batch=7,
    )


def test_a_residual_branch_with_batch_norm_and_a_broadcast_gate():
    gain, bias, mean, variance = *random(3, 3), 1 + abs(random(3))

    def wanted(x):
        normal = (x - mean[:, None]) / np.sqrt(variance[:, None] + 0.01) * gain[:, None] + bias[
            :, None
        ]
        return (x - np.tanh(normal)) / np.exp(x[:, :, :1])

    steps = [
        ("BatchNormalization", [0, gain, bias, mean, variance], {"epsilon": 0.01}),
        ("Tanh", [1], {}),
        ("Sub", [0, 2], {}),
        ("Slice", [0, [0], [1], [2]], {}),
        ("Exp", [4], {}),
        ("Div", [3, 5], {}),
    ]
    check((3, 4), wanted, *steps)


@pytest.mark.parametrize(
    ("mode", "order"), [("DCR", (0, 3, 4, 1, 5, 2)), ("CRD", (0, 1, 4, 2, 5, 3))]
)
def test_depth_to_space(mode, order):
    blocks = (3, 2, 2, 3, 2, 3) if mode == "DCR" else (3, 3, 2, 2, 2, 3)
    check(
        (12, 2, 3),
        lambda x: x.reshape(blocks).transpose(order),
        ("DepthToSpace", [0], {"blocksize": 2, "mode": mode}),
    )


def convolve(x, weights, transposed, size, before, attributes):
    """Straight from the definition: position * stride + tap * dilation - padding is the pixel."""
    groups, axes = attributes.get("group", 1), x.ndim - 2
    strides, dilations = (
        np.array(attributes.get(name, [1] * axes)) for name in ("strides", "dilations")
    )
    out = np.zeros((len(x), groups * weights.shape[1] if transposed else len(weights), *size))
    image, features = (out, x) if transposed else (x, out)
    for (feature, channel, *tap), position in itertools.product(
        np.ndindex(weights.shape), np.ndindex(features.shape[2:])
    ):
        pixel = strides * position + dilations * tap - before
        if np.all((pixel >= 0) & (pixel < image.shape[2:])):
            first = feature // (len(weights) // groups) * weights.shape[1]
            in_image, in_features = (
                (slice(None), first + channel, *pixel),
                (slice(None), feature, *position),
            )
            to, source = (in_image, in_features) if transposed else (in_features, in_image)
            out[to] += weights[(feature, channel, *tap)] * x[source]
    return out


@pytest.mark.parametrize(
    ("operator", "extents", "kernel", "attributes", "size", "before"),
    [
        ("Conv", (9,), (3,), {"dilations": [2], "pads": [1, 3], "strides": [2]}, (5,), [1]),
        (
            "Conv",
            (5, 6),
            (2, 3),
            {"group": 2, "strides": [1, 2], "pads": [1, 0, 0, 2]},
            (5, 3),
            [1, 0],
        ),
        ("Conv", (5, 6), (2, 3), {"auto_pad": "SAME_UPPER", "strides": [1, 2]}, (5, 3), [0, 0]),
        ("Conv", (5, 6), (2, 3), {"auto_pad": "SAME_LOWER", "strides": [1, 2]}, (5, 3), [1, 1]),
        ("Conv", (5, 6), (2, 3), {"auto_pad": "VALID", "group": 4}, (4, 4), [0, 0]),
        (
            "ConvTranspose",
            (4,),
            (3,),
            {"strides": [3], "output_padding": [2], "pads": [1, 0]},
            (13,),
            [1],
        ),
        (
            "ConvTranspose",
            (3, 4),
            (2, 3),
            {"group": 2, "dilations": [2, 1], "strides": [1, 2]},
            (5, 9),
            [0, 0],
        ),
        (
            "ConvTranspose",
            (3, 4),
            (3, 3),
            {"auto_pad": "SAME_UPPER", "strides": [2, 2]},
            (6, 8),
            [0, 0],
        ),
        (
            "ConvTranspose",
            (3, 4),
            (3, 3),
            {"auto_pad": "SAME_LOWER", "strides": [2, 2]},
            (6, 8),
            [1, 1],
        ),
        (
            "ConvTranspose",
            (3, 4),
            (3, 3),
            {"output_shape": [4, 10], "strides": [2, 2]},
            (4, 10),
            [2, 0],
        ),
    ],
)
def test_convolutions(operator, extents, kernel, attributes, size, before):
    weights, bias = random(4, 4 // attributes.get("group", 1), *kernel), random(4)

    def wanted(x):
        out = convolve(x, weights, operator == "ConvTranspose", size, before, attributes)
        return out + bias.reshape(-1, *[1] * len(size))

    check((4, *extents), wanted, (operator, [0, weights, bias], attributes))


@pytest.mark.parametrize(
    "coordinates", ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
)
@pytest.mark.parametrize("mode", ["linear", "floor", "round_prefer_floor", "round_prefer_ceil"])
def test_resize(coordinates, mode):
    def stretch(line, size):
        at, before = np.arange(size), len(line)
        places = {"align_corners": at * (before - 1) / (size - 1), "asymmetric": at * before / size}
        place = np.clip(places.get(coordinates, (at + 0.5) * before / size - 0.5), 0, before - 1)
        rounded = {
            "floor": np.floor(place),
            "round_prefer_floor": np.ceil(place - 0.5),
            "round_prefer_ceil": np.floor(place + 0.5),
        }
        return np.interp(rounded.get(mode, place), np.arange(before), line)

    def wanted(x):
        return np.apply_along_axis(stretch, 3, np.apply_along_axis(stretch, 2, x, 6), 7)

    method = {"mode": "linear"} if mode == "linear" else {"nearest_mode": mode}
    check(
        (2, 3, 4),
        wanted,
        (
            "Resize",
            [0, None, None, [1, 2, 6, 7]],
            {"coordinate_transformation_mode": coordinates, **method},
        ),
    )


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (("Hardmax", [0], {}), "operator Hardmax, node 'node1'"),
        (
            ("Resize", [0, None, np.float32([1, 1, 2])], {"mode": "cubic"}),
            "node 'node1': mode 'cubic'",
        ),
        (("Reshape", [0, [5, 5]], {}), "cannot become 5x5"),
        (("Expand", [0, [2**20, 2**20, 3, 4]], {}), "limit"),
    ],
)
def test_refusals_name_the_node(step, cause):
    save((3, 4), step)
    assert cause in refusal(1, "prior", "sample", "model.onnx", "--out", "x.npy")


@pytest.mark.parametrize("mode", ["constant", "wrap", "reflect", "edge"])
def test_a_negative_pad_crops_first(mode):
    check(
        (5,),
        lambda x: np.pad(x[:, 2:], [(0, 0), (0, 2)], mode),
        ("Pad", [0, [0, -2, 0, 2]], {"mode": mode}),
    )


@pytest.mark.parametrize("is_absolute", [False, True])
def test_external_data_cannot_leave_the_folder_by_path(is_absolute):
    Path("inner").mkdir()
    shutil.copy(DATA / "onnx/dcgan.dynamo.onnx.data", "weights")
    model = onnx.load(str(DATA / "onnx/dcgan.dynamo.onnx"), load_external_data=False)
    for entry in (entry for tensor in model.graph.initializer for entry in tensor.external_data):
        if entry.key == "location":
            entry.value = str(Path("weights").resolve()) if is_absolute else "../weights"
    Path("inner/model.onnx").write_bytes(model.SerializeToString())
    cause = "beside the model" if is_absolute else "inside the model's folder"
    assert cause in refusal(1, "prior info inner/model.onnx")


def test_external_data_must_be_beside_the_model():
    shutil.copy(DATA / "onnx/dcgan.dynamo.onnx", ".")
    assert "dcgan.dynamo.onnx.data: this file" in refusal(1, "prior", "info", "dcgan.dynamo.onnx")
    Path("dcgan.dynamo.onnx.data").symlink_to(DATA / "onnx/dcgan.dynamo.onnx.data")
    assert "inside the model's folder" in refusal(1, "prior", "info", "dcgan.dynamo.onnx")
