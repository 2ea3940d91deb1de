"""Writes a generator and its inversion as one ONNX graph, so that they share the weights.

Inputs:  images (n, pixels), start (n, latents), steps ().
Outputs: latents, after so many steps of Adam on each image's squared error; and generated, the
         generator's images of those. With no steps, the graph is the generator alone.

The gradient is written out by hand, in standard operators. No row touches another.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from voxgauge.training.gan.networks import LEAK, Activation, Generator

LEARNING_RATE, BETAS, EPSILON = 0.015, (0.9, 0.999), 1e-8
OPSET, IR_VERSION = 17, 8


class _Scope:
    """The nodes of one graph. A value is its name, and a float is a constant."""

    def __init__(self, prefix: str, constants: dict[str, NDArray[Any]]) -> None:
        self.nodes: list[NodeProto] = []
        self._prefix, self._constants = prefix, constants

    def __call__(self, operator: str, *inputs: str | float, name: str = "", **options: Any) -> str:
        self._constants |= {str(x): np.array(x, "f") for x in inputs if not isinstance(x, str)}
        name = name or f"{self._prefix}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, list(map(str, inputs)), [name], **options))
        return name


Layer = tuple[str, str, Activation]  # Weights of shape (inputs, outputs), and a bias.


def _forward(op: _Scope, layers: Sequence[Layer], latents: str) -> list[str]:
    """The latents, then each layer's output."""
    values = [latents]
    for weights, bias, activation in layers:
        x = op("Add", op("MatMul", values[-1], weights), bias)
        if activation == "leaky":
            x = op("LeakyRelu", x, alpha=LEAK)
        elif activation != "linear":
            x = op(activation.capitalize(), x)
        values.append(x)
    return values


def _through(op: _Scope, activation: Activation, output: str, gradient: str) -> str:
    """The gradient before an activation, from that after it."""
    if activation == "linear":
        return gradient
    if activation == "sigmoid":
        return op("Mul", gradient, op("Mul", output, op("Sub", 1.0, output)))
    # A step made of arithmetic, which ONNX Runtime vectorises, as it does not Where.
    slope = op("Clip", op("Mul", output, 1e30), LEAK if activation == "leaky" else 0.0, 1.0)
    return op("Mul", gradient, slope)


def _schedules(op: _Scope) -> tuple[str, str]:
    """Adam's step size and epsilon for every step. They take in the bias corrections and the
    moments' factors of 1 - beta, which saves four passes over the batch."""
    end = op("Add", op("Cast", "steps", to=TensorProto.FLOAT), 1.0)
    counts = op("Range", 1.0, end, 1.0)
    first, second = (op("Div", op("Sub", 1.0, op("Pow", b, counts)), 1 - b) for b in BETAS)
    root = op("Sqrt", second)
    return op("Div", op("Mul", root, LEARNING_RATE), first), op("Mul", root, EPSILON)


def _adam(op: _Scope, gradient: str, schedules: tuple[str, str]) -> list[str]:
    """The next z, m and v."""
    size, epsilon = (op("Gather", schedule, "step") for schedule in schedules)
    m = op("Add", op("Mul", "m", BETAS[0]), gradient)
    v = op("Add", op("Mul", "v", BETAS[1]), op("Mul", gradient, gradient))
    direction = op("Div", m, op("Add", op("Sqrt", v), epsilon))
    return [op("Sub", "z", op("Mul", direction, size)), m, v]


def _rows(name: str, width: int) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", width])


def _scalar(name: str, kind: int) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, [])


def export_inversion(generator: Generator) -> bytes:
    """The weights are stored in half precision, and all arithmetic is in single. ONNX Runtime
    works out what depends on the weights alone once, as it loads the graph."""
    constants: dict[str, NDArray[Any]] = {}
    outer, loop = _Scope("outer", constants), _Scope("loop", constants)
    layers: list[Layer] = []
    for i, activation in enumerate(generator.activations):
        names = f"weights{i}", f"bias{i}"
        tensors = generator.layers[i].weight.T, generator.layers[i].bias
        constants |= {n: t.detach().half().numpy() for n, t in zip(names, tensors, strict=True)}
        weights, bias = (outer("Cast", name, to=TensorProto.FLOAT) for name in names)
        layers.append((weights, bias, activation))

    (weights, bias, activation), (width, *_, pixels) = layers[-1], generator.widths
    if activation == "linear" and generator.widths[-2] < pixels:
        # The gradient of |hW + b - x|^2 / 2 is h(WW') - (x - b)W', so no step needs the pixels.
        transposed = outer("Transpose", weights)
        gram = outer("MatMul", weights, transposed)
        target = outer("MatMul", outer("Sub", "images", bias), transposed)
        walked = layers[:-1]
        values = _forward(loop, walked, "z")
        gradient = loop("Sub", loop("MatMul", values[-1], gram), target)
    else:
        walked = layers
        values = _forward(loop, walked, "z")
        gradient = loop("Sub", values[-1], "images")
    for (weights, _, activation), output in zip(walked[::-1], values[::-1], strict=False):
        gradient = _through(loop, activation, output, gradient)
        gradient = loop("MatMul", gradient, outer("Transpose", weights))

    state, go_on = _adam(loop, gradient, _schedules(outer)), loop("Identity", "go_on")
    body = helper.make_graph(
        loop.nodes,
        "step",
        [
            _scalar("step", TensorProto.INT64),
            _scalar("go_on", TensorProto.BOOL),
            *(_rows(name, width) for name in "zmv"),
        ],
        [_scalar(go_on, TensorProto.BOOL), *(_rows(name, width) for name in state)],
    )
    zeros = outer("Mul", "start", 0.0)
    outer("Loop", "steps", "", "start", zeros, zeros, name="latents", body=body)
    outer.nodes[-1].output.extend(["last_m", "last_v"])
    outer("Identity", _forward(outer, layers, "latents")[-1], name="generated")
    graph = helper.make_graph(
        outer.nodes,
        "inversion",
        [_rows("images", pixels), _rows("start", width), _scalar("steps", TensorProto.INT64)],
        [_rows("latents", width), _rows("generated", pixels)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
    )
    helper.set_model_props(model, {"activations": " ".join(generator.activations)})
    return bytes(model.SerializeToString())
