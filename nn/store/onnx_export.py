"""A network as an ONNX graph, which keeps the batch first: (batch, channels, height, width)."""

import json
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from nn.engine.arrays import Array, Shape
from nn.engine.layers import Arrays, BatchNorm, Conv, Dense, Dropout, Layer, MaxPool, ReLU
from nn.engine.layers.base import pair
from nn.engine.layers.batchnorm import EPSILON
from nn.model.network import Network
from nn.text.errors import DigitlabError

OPSET, IR_VERSION = 17, 8
Operation = tuple[str, list[Array], dict[str, Any]]  # its name, its constants, its attributes


def operations(layer: Layer, params: Arrays, shape: Shape) -> list[Operation]:
    bias = [params["bias"].ravel()] if "bias" in params else []
    if not type(layer).__module__.startswith("nn."):
        raise DigitlabError(f"{type(layer).__name__} is your own layer, which ONNX does not know.")
    match layer:
        case Dense():
            weights = params["weights"].reshape(layer.neurons, *shape)
            by_channel = weights.swapaxes(1, 2) if len(shape) == 3 else weights
            constants = [by_channel.reshape(layer.neurons, -1), *bias]
            return [("Flatten", [], {}), ("Gemm", constants, {"transB": 1})]
        case Conv():
            constants = [params["weights"].swapaxes(1, 2), *bias]
            return [
                (
                    "Conv",
                    constants,
                    {"pads": 2 * pair(layer.padding), "strides": pair(layer.stride)},
                )
            ]
        case MaxPool():
            return [
                ("MaxPool", [], {"kernel_shape": pair(layer.size), "strides": pair(layer.size)})
            ]
        case BatchNorm():
            constants = [params[name].ravel() for name in ("gain", "bias", "mean", "variance")]
            return [("BatchNormalization", constants, {"epsilon": EPSILON})]
        case Dropout():
            return []
        case ReLU():
            return [("Relu", [], {})]
        case _:
            return [(type(layer).__name__, [], {})]


def to_onnx(network: Network) -> ModelProto:
    layers = zip(network.layers, network.params, network.shapes, strict=False)
    steps = [step for layer in layers for step in operations(*layer)] + [
        ("Softmax", [], {"axis": 1})
    ]
    flow = ["images", *(f"step{index}" for index in range(1, len(steps))), "probabilities"]
    nodes, tensors = [], []
    for (name, constants, attributes), before, after in zip(steps, flow, flow[1:], strict=False):
        own = [
            numpy_helper.from_array(np.ascontiguousarray(array), f"{after}.{index}")
            for index, array in enumerate(constants)
        ]
        nodes.append(
            helper.make_node(name, [before, *(t.name for t in own)], [after], **attributes)
        )
        tensors += own
    # A network that ends in a convolution takes any size, and scores each place.
    size = ("height", "width") if network.is_fully_convolutional else network.size
    scores = (
        (network.outputs, "rows", "columns")
        if network.is_fully_convolutional
        else (network.outputs,)
    )
    graph = helper.make_graph(
        nodes,
        "digitlab",
        [helper.make_tensor_value_info(flow[0], TensorProto.FLOAT, ["batch", 1, *size])],
        [helper.make_tensor_value_info(flow[-1], TensorProto.FLOAT, ["batch", *scores])],
        tensors,
    )
    opsets = [helper.make_opsetid("", OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    helper.set_model_props(model, {"classes": json.dumps(network.classes)})
    return model
