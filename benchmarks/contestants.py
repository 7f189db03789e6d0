"""One measurement of one contestant, in a fresh process: JSON in, JSON out.

Each imports only what it needs, so start-up time and peak memory are its own.
"""

import gzip
import json
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.report import timed

Job = dict[str, Any]
WARM_UP_IMAGES = 512  # Both sides import and plan things in their first steps.


def mnist(job: Job, part: str) -> tuple[np.ndarray, np.ndarray]:
    def read(name: str, offset: int) -> np.ndarray:
        path = next(Path(job["mnist"]).glob(f"{part}-{name}*"))
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return np.frombuffer(data, np.uint8, offset=offset)

    images, labels = read("images", 16).reshape(-1, 28, 28), read("labels", 8)
    count = job.get("count", len(labels)) if part == "train" else len(labels)
    return np.resize(images, (count, 28, 28)), np.resize(labels, count)


def ours(job: Job) -> Job:
    from nn import RECIPES, train

    recipe, (images, labels) = RECIPES["classic"].replace(**job["recipe"]), mnist(job, "train")
    list(train(recipe.build(), images[:WARM_UP_IMAGES], labels[:WARM_UP_IMAGES], recipe))
    network, start = recipe.build(), perf_counter()
    for _ in train(network, images, labels, recipe):
        pass
    return {"seconds": perf_counter() - start, "accuracy": network.accuracy(*mnist(job, "t10k"))}


def pytorch(job: Job) -> Job:
    import torch

    from benchmarks import torch_peer

    torch.set_num_threads(job["threads"])
    recipe, (images, labels) = job["recipe"], mnist(job, "train")
    torch.manual_seed(recipe["seed"])
    if not job.get("cold"):
        few = images[:WARM_UP_IMAGES], labels[:WARM_UP_IMAGES]
        torch_peer.train(torch_peer.build(recipe["layers"]), *few, recipe)
    model = torch_peer.build(recipe["layers"])
    seconds = timed(lambda: torch_peer.train(model, images, labels, recipe))
    if job.get("cold"):
        torch.save(model.state_dict(), job["cold"])
    return {"seconds": seconds, "accuracy": torch_peer.accuracy(model, *mnist(job, "t10k"))}


def ours_lines(job: Job) -> Job:
    from nn import train
    from nn.synthesis.lines.training import LINES, line_loss

    with np.load(job["strips"]) as file:
        (strips, labels), recipe, few = file.values(), LINES.replace(epochs=1), LINES.batch_size
    list(train(LINES.build(strips.shape[1:]), strips[:few], labels[:few], recipe, loss=line_loss))
    updates = train(LINES.build(strips.shape[1:]), strips, labels, recipe, loss=line_loss)
    return {"seconds": timed(lambda: sum(1 for _ in updates))}


def pytorch_lines(job: Job) -> Job:
    import torch

    from benchmarks import torch_peer

    torch.set_num_threads(job["threads"])
    with np.load(job["strips"]) as file:
        (strips, labels), recipe = file.values(), job["recipe"]
    model, few = torch_peer.build(recipe["layers"], strips.shape[1:]), recipe["batch_size"]
    torch_peer.train(model, strips[:few], labels[:few], recipe)
    return {"seconds": timed(lambda: torch_peer.train(model, strips, labels, recipe))}


def image_by_image(job: Job) -> Job:
    """The same network and batches, with each image turned and shifted by scipy."""
    from scipy import ndimage

    start, rng = perf_counter(), np.random.default_rng(0)
    images, labels = mnist(job, "train")
    loaded = perf_counter() - start
    varied = np.empty(images.shape, np.float32)
    for image, result in zip(images / np.float32(255), varied, strict=True):
        turned = ndimage.rotate(image, rng.uniform(-15, 15), reshape=False, order=1)
        ndimage.shift(turned, rng.uniform(-3, 3, 2), result, order=1)
    augmenting = perf_counter() - start - loaded

    from nn import RECIPES, train

    recipe = RECIPES["classic"].replace(**job["recipe"] | {"augmentation": {}})
    network = recipe.build()
    seconds = timed(lambda: sum(1 for _ in train(network, varied, labels, recipe)))
    return {"seconds": augmenting + seconds, "accuracy": network.accuracy(*mnist(job, "t10k"))}


def scikit_learn(job: Job) -> Job:
    from sklearn.neural_network import MLPClassifier
    from threadpoolctl import threadpool_limits

    def flat(part: str) -> tuple[np.ndarray, np.ndarray]:
        images, labels = mnist(job, part)
        return images.reshape(-1, 784) / np.float32(255), labels

    settings = {"solver": "sgd", "learning_rate_init": 0.1, "momentum": 0, "alpha": 0}
    model = MLPClassifier(
        256, "logistic", batch_size=32, max_iter=1, nesterovs_momentum=False, **settings
    )
    data = flat("train")
    with threadpool_limits(job["threads"]):
        return {"seconds": timed(lambda: model.fit(*data)), "accuracy": model.score(*flat("t10k"))}


def ours_reading(job: Job) -> Job:
    from nn import load

    network, (images, labels) = load(job["model"]), mnist(job, "t10k")
    some = images[: job["images"]] / np.float32(255)
    seconds = timed(lambda: network.predict(some), job["repeats"])
    return {"seconds": seconds, "accuracy": np.mean(network.predict(images).argmax(1) == labels)}


def onnx_runtime(job: Job) -> Job:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job["threads"]
    session = onnxruntime.InferenceSession(job["model"] + ".onnx", options)
    images, labels = mnist(job, "t10k")
    images = images[:, None] / np.float32(255)

    def read(images: np.ndarray, size: int) -> np.ndarray:
        if len(images) <= size:
            return session.run(None, {"images": images})[0]
        starts = range(0, len(images), size)
        return np.concatenate([read(images[start : start + size], size) for start in starts])

    some = images[: job["images"]]
    seconds = min(timed(partial(read, some, size), job["repeats"]) for size in (64, 256, 10_000))
    return {"seconds": seconds, "accuracy": float(np.mean(read(images, 256).argmax(1) == labels))}


def switched_off(trick: str | None) -> AbstractContextManager[object]:
    """Return a context in which digitlab does without one of its speed tricks."""
    if trick is None:
        return nullcontext()
    target, replacement = {
        "winograd": ("nn.speed.winograd.best_tiles", lambda *_: None),
        "threads": ("nn.speed.threads.MAX_THREADS", 1),
        "blas_limit": ("nn.speed.threads.limit_blas", nullcontext),
        "kept_memory": ("nn.speed.threads.keep_freed_memory", lambda: None),
        "prefetching": ("nn.training.fitting.prefetch", lambda batches, _: batches),
        "chunks": ("nn.engine.batches.CHUNK_PIXELS", 1),
    }[trick]
    from unittest.mock import patch  # It is slow to import, and some races count the imports.

    return patch(target, replacement)


def peak_megabytes() -> float:
    """Read the peak memory from /proc. `getrusage` would count the parent process too."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    job = json.loads(sys.argv[2])
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: job.get("cores")])
    with switched_off(job.get("without")):
        result = globals()[sys.argv[1]](job)
    print(json.dumps(result | {"megabytes": peak_megabytes()}))
