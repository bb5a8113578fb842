"""Normalisations, reductions, products and choices: outputs against NumPy, and their gradients."""

import numpy as np
import onnx
import pytest
from graphs import check, random, save
from helpers import decode, gradient_error, planted, refusal
from onnx import helper, numpy_helper
from scipy.special import logsumexp, softmax

F = np.float32
GAIN, SHIFT, ROW, MATRIX = random(4), random(4), random(6), random(6, 5)
CHANNELS = GAIN[:, None], SHIFT[:, None]


def standard(x, count):
    runs = x.reshape(3, -1, count)
    centred = runs - runs.mean(2, keepdims=True)
    return (centred / np.sqrt(runs.var(2, keepdims=True) + 1e-5)).reshape(x.shape)


def windows(x, fill):
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1)], constant_values=fill)
    return np.stack([padded[:, :, at : at + 3] for at in (0, 2, 4)], 2)


POOL = {"kernel_shape": [3], "strides": [2], "pads": [1, 1]}
CASES = [
    (
        "InstanceNormalization",
        [GAIN, SHIFT],
        {},
        lambda x: standard(x, 6) * CHANNELS[0] + CHANNELS[1],
    ),
    (
        "GroupNormalization",
        [GAIN, SHIFT],
        {"num_groups": 2},
        lambda x: standard(x, 12) * CHANNELS[0] + CHANNELS[1],
    ),
    (
        "GroupNormalization",
        [GAIN[:2], 0 * GAIN[:2]],
        {"num_groups": 2},
        lambda x: standard(x, 12) * GAIN[[0, 0, 1, 1], None],
    ),
    ("LayerNormalization", [ROW, ROW], {}, lambda x: standard(x, 6) * ROW + ROW),
    ("LayerNormalization", [ROW], {"axis": 1}, lambda x: standard(x, 24) * ROW),
    (
        "RMSNormalization",
        [ROW],
        {},
        lambda x: ROW * x / np.sqrt((x * x).mean(2, keepdims=True) + 1e-5),
    ),
    ("LpNormalization", [], {"axis": 1}, lambda x: x / np.linalg.norm(x, axis=1, keepdims=True)),
    *(
        (
            f"Reduce{name}",
            [[axis]],
            {"keepdims": axis - 1},
            lambda x, f=f, axis=axis: f(x, axis=axis),
        )
        for axis in (1, 2)
        for name, f in {
            "Sum": np.sum,
            "Mean": np.mean,
            "Max": np.max,
            "Min": np.min,
            "L2": np.linalg.norm,
            "LogSumExp": logsumexp,
        }.items()
    ),
    ("ReduceL1", [[1]], {}, lambda x: abs(x).sum(1)),
    ("GlobalAveragePool", [], {}, lambda x: x.mean(2)),
    ("AveragePool", [], POOL, lambda x: np.nanmean(windows(x, np.nan), 3)),
    ("AveragePool", [], {**POOL, "count_include_pad": 1}, lambda x: windows(x, 0).mean(3)),
    ("MaxPool", [], POOL, lambda x: windows(x, -np.inf).max(3)),
    ("Softmax", [], {"axis": 1}, lambda x: softmax(x, 1)),
    ("LogSoftmax", [], {}, lambda x: np.log(softmax(x, 2))),
    ("Tile", [[1, 2, 3]], {}, lambda x: np.tile(x, (1, 2, 3))),
    ("Max", [ROW, F(0.2)], {}, lambda x: np.maximum(np.maximum(x, ROW), 0.2)),
    ("Min", [ROW], {}, lambda x: np.minimum(x, ROW)),
    ("Mean", [ROW, 0], {}, lambda x: (2 * x + ROW) / 3),
    ("Softsign", [], {}, lambda x: x / (1 + abs(x))),
    ("Celu", [], {"alpha": 2.0}, lambda x: np.where(x > 0, x, 2 * np.expm1(x / 2))),
    ("Trilu", [np.int64(1)], {}, lambda x: np.triu(x, 1)),
    (
        "Pad",
        [[0, 0, 1, 0, 0, 0], F(2)],
        {},
        lambda x: np.pad(x, [(0, 0), (0, 0), (1, 0)], constant_values=2),
    ),
    ("Gather", [[[0, 1], [3, 3]]], {"axis": 1}, lambda x: x[:, [[0, 1], [3, 3]]]),
    ("MatMul", [MATRIX], {}, lambda x: x @ MATRIX),
    ("MatMul", [ROW], {}, lambda x: x @ ROW),
    ("Einsum", [0], {"equation": "bik,bjk->bji"}, lambda x: np.einsum("bik,bjk->bji", x, x)),
    (
        "Einsum",
        [MATRIX],
        {"equation": "bik, kj -> bji"},
        lambda x: np.einsum("bik,kj->bji", x, MATRIX),
    ),
]


@pytest.mark.parametrize(
    ("operator", "inputs", "attributes", "wanted"), CASES, ids=[case[0] for case in CASES]
)
def test_single_operators(operator, inputs, attributes, wanted):
    check((4, 6), wanted, (operator, [0, *inputs], attributes))


@pytest.mark.parametrize(
    ("operator", "compare"),
    {
        "Less": np.less,
        "Greater": np.greater,
        "LessOrEqual": np.less_equal,
        "GreaterOrEqual": np.greater_equal,
        "Equal": np.equal,
    }.items(),
)
def test_comparisons_tell_ties(operator, compare):
    steps = [("Relu", [0], {}), (operator, [1, 0], {}), ("Exp", [0], {}), ("Where", [2, 3, 0], {})]
    check((6,), lambda x: np.where(compare(np.maximum(x, 0), x), np.exp(x), x), *steps)


def test_a_nan_in_the_branch_not_taken_reaches_neither_value_nor_gradient():
    steps = [
        ("Greater", [0, F(0.1)], {}),
        ("Log", [0], {}),
        ("Mul", [2, 0], {}),
        ("Where", [1, 3, 0], {}),
    ]
    check((12,), lambda x: np.where(x > 0.1, x * np.log(abs(x)), x), *steps)


def test_reciprocal():
    check((6,), lambda x: np.exp(-x), ("Exp", [0], {}), ("Reciprocal", [1], {}))


def test_a_weight_divided_by_its_spectral_norm():
    left, right = abs(random(6)), abs(random(5))
    steps = [
        ("MatMul", [MATRIX, right], {}),
        ("MatMul", [left, 1], {}),
        ("Div", [MATRIX, 2], {}),
        ("MatMul", [0, 3], {}),
    ]
    check((6,), lambda x: x @ MATRIX / (left @ MATRIX @ right), *steps)


@pytest.mark.parametrize("causal", [0, 1])
def test_attention_in_two_heads(causal):
    def wanted(x):
        heads = x.reshape(3, 4, 2, 3).transpose(0, 2, 1, 3)
        scores = heads @ heads.transpose(0, 1, 3, 2) / np.sqrt(3) - 1e9 * causal * np.triu(
            np.ones((4, 4)), 1
        )
        return (softmax(scores, 3) @ np.tanh(heads)).transpose(0, 2, 1, 3)

    settings = {"q_num_heads": 2, "kv_num_heads": 2, "is_causal": causal}
    check((4, 6), wanted, ("Tanh", [0], {}), ("Attention", [0, 0, 1], settings), opset=23)


@pytest.mark.parametrize(
    ("scale", "opset", "pixels"),
    [
        (4 / 3, 18, [0, 0, 1, 2, 3, 3, 4, 5]),
        (0.6, 10, [0, 2, 4]),
        (1.1, 18, np.arange(6)),
        (3, 10, np.arange(18) // 3),
        (2, 18, np.arange(12) // 2),
    ],
)
def test_nearest_pixels(scale, opset, pixels):
    inputs = [0, F([1, scale])] if opset == 10 else [0, None, F([1, scale])]
    settings = (
        {}
        if opset == 10
        else {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    )
    check((6,), lambda x: x[:, pixels], ("Resize", inputs, settings), opset=opset)


def test_constants_sized_by_a_fixed_batch():
    labels = random(2, 3)
    check(
        (4,),
        lambda x: np.c_[x, np.tile(labels[0], (3, 1))],
        ("Concat", [0, labels], {"axis": 1}),
        batch=2,
    )


def test_an_extent_that_only_looks_like_the_batch():
    steps = [
        ("Transpose", [0], {"perm": [1, 0, 2]}),
        ("Reshape", [1, [2, -1]], {}),
        ("Softmax", [2], {"axis": 0}),
        ("Reshape", [3, [2, -1, 3]], {}),
        ("Transpose", [4], {"perm": [1, 0, 2]}),
    ]
    check((2, 3), lambda x: softmax(x, 1), *steps, batch=2)


def save_conditional():
    nodes = [
        helper.make_node("Gather", ["table", "label"], ["embedded"]),
        helper.make_node("Mul", ["z", "embedded"], ["product"]),
        helper.make_node("Add", ["product", "style"], ["signal"]),
        helper.make_node("Hardmax", ["signal"], ["extra"]),
    ]
    inputs = [("label", 7, ["n"]), ("z", 1, ["n", 5]), ("style", 1, ["n", 5])]
    ports = [
        [helper.make_tensor_value_info(*port) for port in side]
        for side in (inputs, [("extra", 1, None), ("signal", 1, None)])
    ]
    graph = helper.make_graph(nodes, "decoder", *ports, [numpy_helper.from_array(MATRIX, "table")])
    onnx.save(helper.make_model(graph), "model.onnx")


@pytest.mark.parametrize("output", ["signal", "2"])
def test_an_output_is_chosen_and_inputs_are_fixed(output):
    save_conditional()
    z, flags = (
        random(3, 5),
        ("--decoder-output", output, "--fixed-inputs 'label=3; style=0,1,2,3,4'"),
    )
    assert decode("model.onnx", z, *flags) == pytest.approx(z * MATRIX[3] + np.arange(5), abs=1e-6)


@pytest.mark.parametrize(
    ("status", "flags", "cause"),
    [
        (1, "", "--decoder-output: extra, signal"),
        (1, "--decoder-output 2", "as in --fixed-inputs z=0"),
        (2, "--decoder-output 2 --fixed-inputs kind=1", "the inputs are label, z, style"),
        (2, "--decoder-output 2 --fixed-inputs 'label=0.5;style=0'", "whole numbers"),
        (2, "--decoder-output 2 --fixed-inputs 'label=0;style=0,1'", "takes 5 numbers"),
        (1, "--decoder-output 2 --fixed-inputs 'label=6;style=0'", "out of range"),
    ],
)
def test_a_wrong_choice_is_explained(status, flags, cause):
    save_conditional()
    assert cause in refusal(status, "prior info model.onnx", flags)


def test_a_decoder_of_512_by_512_pixels_loads():
    channels, steps = 32, [("Reshape", [0, [-1, 32, 2, 2]], {})]
    for _ in range(8):
        at, ones = len(steps), np.ones(channels, F)
        steps += [
            ("Resize", [at, None, F([1, 1, 2, 2])], {}),
            ("Conv", [at + 1, random(channels, channels, 3, 3) / 17, ones], {"pads": [1] * 4}),
            ("BatchNormalization", [at + 2, ones, ones, ones, ones], {}),
            ("Relu", [at + 3], {}),
        ]
    save((4 * channels,), *steps, ("Conv", [len(steps), random(3, channels, 1, 1)], {}))
    assert planted("prior info model.onnx")["shape"] == [3, 512, 512]


def test_split_gives_each_part():
    nodes = [
        helper.make_node("Split", ["z"], ["a", "b", "c"], axis=1, num_outputs=3),
        helper.make_node("Mul", ["b", "c"], ["y"]),
    ]
    ports = [
        [helper.make_tensor_value_info(*port)] for port in (("z", 1, ["n", 7]), ("y", 1, None))
    ]
    onnx.save(helper.make_model(helper.make_graph(nodes, "decoder", *ports)), "model.onnx")
    z = random(3, 7)
    assert decode("model.onnx", z) == pytest.approx(z[:, 3:6] * z[:, 6:])
    assert gradient_error("model.onnx") < 0.01
