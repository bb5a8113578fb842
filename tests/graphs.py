"""Small ONNX graphs, and their check against NumPy and finite differences."""

import numpy as np
import onnx
import pytest
from helpers import decode, gradient_error
from onnx import helper, numpy_helper

RNG = np.random.default_rng(0)


def random(*shape):
    return RNG.standard_normal(shape).astype("f4")


def save(shape, *steps, opset=18, batch="batch"):
    """A step is (operator, inputs, attributes). Input 0 is the latents, and i step i's output."""
    nodes, constants = [], []
    for number, (operator, inputs, attributes) in enumerate(steps, 1):
        names = []
        for given in inputs:
            if isinstance(given, int) or given is None:
                names.append("" if given is None else f"v{given}")
            else:
                names.append(f"c{len(constants)}")
                constants.append(numpy_helper.from_array(np.asarray(given), names[-1]))
        nodes.append(
            helper.make_node(operator, names, [f"v{number}"], f"node{number}", **attributes)
        )
    ports = [
        [helper.make_tensor_value_info(name, 1, extents)]
        for name, extents in [("v0", [batch, *shape]), (f"v{len(steps)}", None)]
    ]
    graph = helper.make_graph(nodes, "decoder", *ports, constants)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), "model.onnx"
    )


def check(shape, wanted, *steps, **settings):
    save(shape, *steps, **settings)
    x = random(3, *shape)
    assert decode("model.onnx", x.reshape(3, -1)) == pytest.approx(
        wanted(x).reshape(3, -1), abs=3e-5
    )
    assert gradient_error("model.onnx") < 0.01
