"""A recipe in PyTorch, at the best settings that we could find for a CPU.

A recipe arrives as plain JSON data, so that the peer never pays for importing digitlab.
"""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

AUGMENTED_AT_ONCE, WARPS = 2048, 32
WARM_UP = 0.15
PLAIN_LAYERS = {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "tanh": nn.Tanh}


def build(layers: list[dict[str, Any]], size: tuple[int, ...] = (28, 28)) -> nn.Sequential:
    model, x = nn.Sequential(), torch.zeros(2, 1, *size)
    for layer in layers:
        kind, start = layer["kind"], len(model)
        if kind == "dense":
            model.extend([nn.Flatten()] if x.ndim == 4 else [])
            model.append(nn.Linear(x[0].numel(), layer["neurons"]))
        elif kind == "conv":
            options = {
                "padding": layer["padding"],
                "bias": layer["bias"],
                "stride": layer.get("stride", 1),
            }
            model.append(nn.Conv2d(x.shape[1], layer["filters"], layer["size"], **options))
        elif kind == "batchnorm":
            model.append((nn.BatchNorm2d if x.ndim == 4 else nn.BatchNorm1d)(x.shape[1]))
        elif kind == "maxpool":
            model.append(nn.MaxPool2d(layer.get("size", 2)))
        elif kind == "dropout":
            model.append(nn.Dropout(layer["rate"]))
        else:
            model.append(PLAIN_LAYERS[kind]())
        x = model[start:](x)
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            nn.init.kaiming_normal_(module.weight)
    return model.to(memory_format=torch.channels_last)


def from_model_file(path: str) -> nn.Sequential:
    """The same network with the same weights."""
    with np.load(path) as file:
        layers, arrays = json.loads(file["header"].tobytes())["layers"], dict(file)
    model, channels = build(layers), 0
    modules = (module for module in model if not isinstance(module, nn.Flatten))
    names = {
        "weights": "weight",
        "gain": "weight",
        "mean": "running_mean",
        "variance": "running_var",
    }
    for index, module in enumerate(modules):
        for key in (key for key in arrays if key.startswith(f"{index}.")):
            name, array = key.partition(".")[2], arrays[key]
            if array.ndim == 4:  # digitlab keeps channels between height and width.
                array, channels = array.swapaxes(1, 2), len(array)
            elif name == "weights" and channels:
                side = math.isqrt(array.shape[1] // channels)
                array, channels = array.reshape(-1, side, channels, side).swapaxes(1, 2), 0
            target = getattr(module, names.get(name, name)).data
            target.copy_(torch.from_numpy(array.reshape(target.shape)))
    return model.eval()


def for_reading(model: nn.Sequential) -> Any:
    """The model frozen by TorchScript, which reads one image faster than eager mode does."""
    return torch.jit.freeze(torch.jit.trace(model.eval(), as_input(np.zeros((1, 28, 28), "u1"))))


def as_input(images: np.ndarray) -> torch.Tensor:
    return (torch.from_numpy(images)[:, None] / 255).to(memory_format=torch.channels_last)


def augment(x: torch.Tensor, limits: dict[str, float]) -> torch.Tensor:
    """Images that share a warp are the channels of one `grid_sample`: the saving that we make.

    The recipes that are raced use no elastic or pen changes.
    """
    if not any(limits.values()):
        return x

    def draw(name: str, *shape: int) -> torch.Tensor:
        return (2 * torch.rand(WARPS, *shape) - 1) * limits[name]

    angle = draw("rotate") * math.pi / 180
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 2, 2)
    stretch = torch.diag_embed(draw("scale", 2).exp())
    stretch[:, 0, 1] = draw("shear")
    theta = torch.cat([turn @ stretch, draw("shift", 2, 1) / 14], dim=2)
    # One matrix product makes the grid several times faster than `affine_grid` does.
    axis = (torch.arange(28) - 13.5) / 14
    points = torch.stack([axis.repeat(28), axis.repeat_interleave(28), torch.ones(784)])
    grid = (theta.view(-1, 3) @ points).view(-1, 2, 28, 28).permute(0, 2, 3, 1)
    filled = functional.pad(x[:, 0], (0, 0, 0, 0, 0, -len(x) % WARPS)) if len(x) % WARPS else x
    stacks = filled.view(-1, WARPS, 28, 28).transpose(0, 1)
    warped = functional.grid_sample(stacks, grid, align_corners=False).transpose(0, 1)
    return warped.reshape(-1, 1, 28, 28)[: len(x)].to(memory_format=torch.channels_last)


def batches(
    images: np.ndarray, labels: np.ndarray, recipe: dict[str, Any]
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    size = recipe["batch_size"]
    for _ in range(recipe["epochs"]):
        for chosen in torch.randperm(len(images)).split(AUGMENTED_AT_ONCE):
            x = augment(as_input(images[chosen.numpy()]), recipe["augmentation"])
            y = torch.from_numpy(labels[chosen.numpy()]).long()
            yield from zip(x.split(size), y.split(size), strict=True)


def train(
    model: nn.Sequential, images: np.ndarray, labels: np.ndarray, recipe: dict[str, Any]
) -> None:
    kind = torch.optim.AdamW if recipe["optimiser"] == "adamw" else torch.optim.SGD
    extra = {"betas": (0.9, 0.99)} if recipe["optimiser"] == "adamw" else {}
    optimiser = kind(model.parameters(), weight_decay=recipe["weight_decay"], fused=True, **extra)
    steps = recipe["epochs"] * math.ceil(len(images) / recipe["batch_size"])
    for step, (x, y) in enumerate(batches(images, labels, recipe)):
        done = (step + 0.5) / steps
        pace = min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        pace = pace if recipe["schedule"] == "linear" else 1
        optimiser.param_groups[0]["lr"] = recipe["learning_rate"] * pace
        optimiser.zero_grad()
        logits = model(x)
        if logits.ndim == 4:  # A line's, for which a loss by column stands in for the dearer CTC.
            logits, y = logits.permute(0, 2, 3, 1).reshape(y.numel(), -1), y.ravel()
        functional.cross_entropy(logits, y, label_smoothing=recipe["label_smoothing"]).backward()
        optimiser.step()


@torch.inference_mode()
def accuracy(model: nn.Sequential, images: np.ndarray, labels: np.ndarray) -> float:
    model.eval()
    answers = torch.cat([model(x).argmax(1) for x in as_input(images).split(256)])
    return float((answers.numpy() == labels).mean())
