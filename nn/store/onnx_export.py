"""Exporting a network to ONNX, whose images have the batch first: (batch, 1, height, width)."""

import json
from typing import Any, NamedTuple

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from nn.engine.arrays import Array, Shape
from nn.engine.layers import Arrays, BatchNorm, Conv, Dense, Dropout, Layer, MaxPool, ReLU
from nn.engine.layers.base import pair
from nn.engine.layers.batchnorm import EPSILON
from nn.model.network import Network
from nn.text.errors import DigitlabError

OPSET, IR_VERSION = 17, 8


class Operation(NamedTuple):
    """One node of an ONNX graph."""

    name: str
    constants: list[Array]
    attributes: dict[str, Any]


def to_onnx(network: Network) -> ModelProto:
    """Return the network as an ONNX model, with the input "images" and output "probabilities"."""
    operations = []
    for layer, params, shape in zip(network.layers, network.params, network.shapes, strict=False):
        operations += layer_operations(layer, params, shape)
    operations.append(Operation("Softmax", [], {"axis": 1}))

    tensors: list[TensorProto] = []
    nodes, source = [], "images"
    for step, (name, constants, attributes) in enumerate(operations, start=1):
        target = "probabilities" if step == len(operations) else f"step{step}"
        names = [f"{target}.{index}" for index in range(len(constants))]
        tensors += map(numpy_helper.from_array, map(np.ascontiguousarray, constants), names)
        nodes.append(helper.make_node(name, [source, *names], [target], **attributes))
        source = target

    input_shape: list[int | str] = ["batch", 1, *network.size]
    output_shape: list[int | str] = ["batch", network.outputs]
    if network.is_fully_convolutional:  # It takes images of any size, and scores each place.
        input_shape[2:] = "height", "width"
        output_shape += "rows", "columns"
    graph = helper.make_graph(
        nodes,
        "digitlab",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, input_shape)],
        [helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, output_shape)],
        tensors,
    )
    opsets = [helper.make_opsetid("", OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    helper.set_model_props(model, {"classes": json.dumps(network.classes)})
    return model


def layer_operations(layer: Layer, params: Arrays, input_shape: Shape) -> list[Operation]:
    """Return the ONNX operations that do what one layer does.

    The engine keeps feature maps as (height, channels, width), and ONNX as (channels, height,
    width), so weights that act on maps have those two axes swapped.
    """
    if not type(layer).__module__.startswith("nn."):
        raise DigitlabError(f"{type(layer).__name__} is your own layer, which ONNX does not know.")
    bias = [params["bias"].ravel()] if "bias" in params else []
    match layer:
        case Dense():
            weights = params["weights"].reshape(layer.neurons, *input_shape)
            if len(input_shape) == 3:
                weights = weights.swapaxes(1, 2)
            constants = [weights.reshape(layer.neurons, -1), *bias]
            return [Operation("Flatten", [], {}), Operation("Gemm", constants, {"transB": 1})]
        case Conv():
            geometry = {"pads": 2 * pair(layer.padding), "strides": pair(layer.stride)}
            return [Operation("Conv", [params["weights"].swapaxes(1, 2), *bias], geometry)]
        case MaxPool():
            geometry = {"kernel_shape": pair(layer.size), "strides": pair(layer.size)}
            return [Operation("MaxPool", [], geometry)]
        case BatchNorm():
            constants = [params[name].ravel() for name in ("gain", "bias", "mean", "variance")]
            return [Operation("BatchNormalization", constants, {"epsilon": EPSILON})]
        case Dropout():  # Dropout does nothing outside training.
            return []
        case ReLU():
            return [Operation("Relu", [], {})]
        case _:  # Sigmoid and Tanh have the same names in ONNX.
            return [Operation(type(layer).__name__, [], {})]
