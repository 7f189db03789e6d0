"""Data formats, model files, commands, Explore and Learn, on small and large inputs.

A large input is ten times its small one, so a time that grows much more than that is a fault.
The small ones go first, so over HTTP they pay for whatever the server does only once.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from http.cookiejar import CookieJar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import numpy as np
from PIL import Image
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

import nn
from benchmarks.report import duration, row, table, timed
from benchmarks.servers import drawings, started
from nn.data import Dataset, load
from nn.exercises.texts import SOLUTION
from nn.explore.robustness import TWINS
from nn.store.onnx_export import to_onnx
from nn.synthesis import sketches
from tests.data.samples import HEADER, csv, idx, put, rows_of
from tests.drawings import encode

FEW = 1000  # images. Whatever is prepared one image at a time gets a fifth as many.
FEW_STUDENTS = 3
LETTERS = tuple("abcdefghij")
LEARN_FIGURES = (
    *("neuron", "layers", "loss", "downhill", "backpropagation", "paths", "arrows", "product"),
    *("epoch", "initialisation", "augmentation", "convolution", "kernels"),
)

Ways = dict[str, Callable[[], object]]
Case = tuple[str, int, Ways]  # what is done, to how many, and by which ways
WAYS = {"Python": 3, "HTTP": 1, "command line": 1}  # and how often each is timed


class Guest:
    """One browser in the lab."""

    def __init__(self, port: int) -> None:
        self.address = f"http://127.0.0.1:{port}"
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        self.send("/")

    def send(self, path: str, body: bytes | None = None, kind: str = "application/json") -> bytes:
        with self.opener.open(Request(self.address + path, body, {"Content-Type": kind})) as reply:
            return reply.read()

    def post(self, path: str, **fields: Any) -> Any:
        return json.loads(self.send(path, json.dumps(fields).encode()))

    def upload(self, path: str, file: Path) -> None:
        with file.open("rb") as stream:
            boundary, body = encode_multipart({"file": FileStorage(stream, file.name)})
        self.send(path, body, f"multipart/form-data; boundary={boundary}")


def command(*words: object) -> Callable[[], object]:
    line = [sys.executable, "-m", "nn", *map(str, words)]
    return partial(subprocess.run, line, check=True, capture_output=True)


def as_class_folders(data: Dataset, folder: Path) -> Path:
    for index, (image, label) in enumerate(zip(data.images, data.labels, strict=True)):
        drawing = Image.fromarray(255 - image).resize((140, 140))
        put(folder / data.classes[label] / f"{index}.png", encode(drawing, compress_level=1))
    return folder


def as_strokes(drawn: int, path: Path) -> Path:
    rng, lines = np.random.default_rng(0), []
    for index in range(drawn):
        strokes = [stroke.round(1).tolist() for stroke in sketches.digit(index % 10, rng)]
        lines.append(json.dumps({"label": LETTERS[index % 10], "strokes": strokes}))
    return put(path, "\n".join(lines))


def formats(data: Dataset, folder: Path, guest: Guest) -> Iterator[Case]:
    """The classes are letters, since the lab takes test images only for classes of one's own."""
    names, some = np.array(LETTERS)[data.labels], data.subset(np.s_[: len(data) // 5])
    model = folder / "letters.npz"
    nn.save(nn.RECIPES["quick"].build(classes=LETTERS), model)
    guest.upload("/lab/models/upload", model)

    pictures = as_class_folders(Dataset(**vars(some) | {"classes": LETTERS}), folder / "pictures")
    np.savez(folder / "arrays.npz", x=data.images, y=names)
    np.savez(folder / "dark.npz", x=255 - some.images.repeat(2, 1), y=names[: len(some)])
    rows = ([LETTERS[label], *pixels] for label, *pixels in rows_of(data))
    put(folder / "idx/train-images-idx3-ubyte", idx(data.images))
    put(folder / "idx/train-labels-idx1-ubyte", idx(data.labels))
    for name, size, path in (
        ("class folders", len(some), pictures),
        ("a zip of them", len(some), Path(shutil.make_archive(str(pictures), "zip", pictures))),
        ("CSV", len(data), put(folder / "table.csv", csv([HEADER, *rows]))),
        ("npz", len(data), folder / "arrays.npz"),
        ("npz that needs preparing", len(some), folder / "dark.npz"),
        ("IDX", len(data), folder / "idx"),
        ("strokes", len(some), as_strokes(len(some), folder / "strokes.jsonl")),
    ):
        ways: Ways = {"Python": partial(load, path)}
        if path.suffix in (".zip", ".npz", ".csv"):
            ways["HTTP"] = partial(guest.upload, "/lab/explore/images?model=letters", path)
        ways["command line"] = command(
            "evaluate", "cnn" if name == "IDX" else model, "--data", path
        )
        yield f"load {name}: images", size, ways


def learning(data: Dataset, folder: Path) -> Iterator[Case]:
    source, flat = folder / "idx", data.images.reshape(len(data), -1)
    fit = partial(nn.fit, "quick", data, epochs=1, progress=False)
    train = command("train", "quick", "--data", source, "--epochs=1", "--out", folder / "new.npz")
    yield "an epoch of `quick`: images", len(data), {"Python": fit, "command line": train}

    def classify() -> None:
        nn.sklearn.Classifier("quick", epochs=1).fit(flat, data.labels).predict(flat)

    yield "the same in scikit-learn, and predict: images", len(data), {"Python": classify}
    evaluate = partial(nn.evaluate, nn.load("cnn"), data)
    yield "evaluate `cnn`: images", len(data), {"Python": evaluate}
    yield "display a dataset: images", len(data), {"Python": data._repr_html_}

    classes = [f"class {number}" for number in range(len(data) // 5)]
    network = nn.RECIPES["classic"].build(classes=classes)
    labels = np.arange(len(data)) % len(classes)
    display = nn.evaluate(network, data.images, labels)._repr_html_
    yield "display an evaluation: classes", len(classes), {"Python": display}


def files(times: int, folder: Path, guest: Guest) -> Iterator[Case]:
    network = nn.Network([nn.Dense(500 * times), nn.ReLU(), nn.Dense(10)])
    path, size = folder / "wide.npz", network.vector.size
    yield "save: parameters", size, {"Python": partial(nn.save, network, path)}
    upload = partial(guest.upload, "/lab/models/upload", path)
    yield "load, or upload: parameters", size, {"Python": partial(nn.load, path), "HTTP": upload}
    ways: Ways = {
        "Python": lambda: to_onnx(network).SerializeToString(),
        "command line": command("export", path, folder / "wide.onnx"),
    }
    yield "export to ONNX: parameters", size, ways
    network.history.extend({"epoch": n, "loss": 1 / n} for n in range(1, 100 * times + 1))
    yield "display a network: epochs", len(network.history), {"Python": network._repr_html_}


def commands(times: int, folder: Path) -> Iterator[Case]:
    yield "`--help`", 1, {"command line": command("--help")}
    yield "`exercises`", 1, {"command line": command("exercises", folder / "mine.py")}
    yield "`check` a file", 1, {"command line": command("check", SOLUTION)}
    for student in range(students := FEW_STUDENTS * times):
        put(folder / f"class/{student}.py", SOLUTION.read_bytes())
    yield "`check` a folder: files", students, {"command line": command("check", folder / "class")}


def explore(times: int, folder: Path, guest: Guest) -> Iterator[Case]:
    """Each request is the first of its kind, since the server keeps the results."""
    width, (drawing,) = round(56 * times**0.5), drawings(1)
    block = nn.ReLU(), nn.MaxPool()
    network = nn.Network([nn.Conv(width), *block, nn.Conv(2 * width), *block, nn.Dense(10)])
    nn.save(network, folder / "explored.npz")
    guest.upload("/lab/models/upload", folder / "explored.npz")
    for work, route in {
        "open": "explore/model?",
        "map of a layer": "explore/map?layer=2&",
        "robustness": "explore/robustness?change=pen&",
        "pruning": "explore/pruning?",
        "mistakes": "mistakes?",
        "a drawing on the map": "explore/map?layer=2&",
        "a drawing turned": "explore/robustness?change=rotation&",
        "a drawing, pruned": "explore/pruning?share=0.5&",
        "a drawing that fools": "explore/fool?",
    }.items():
        body = json.dumps({"image": drawing}).encode() if "drawing" in work else None
        send = partial(guest.send, f"/lab/{route}model=explored", body)
        yield f"Explore, {work}: multiplications", network.work_per_image, {"HTTP": send}
    for twin in TWINS:
        send = partial(guest.send, f"/lab/explore/robustness?change=rotation&model={twin}")
        yield f"Explore, robustness of `{twin}`", 1, {"HTTP": send}


def learn(data: Dataset, guest: Guest) -> Iterator[Case]:
    """A figure has one size, so its two times are those of the first learner and of the next."""
    digit = {"pixels": data.images[0].ravel().tolist(), "label": int(data.labels[0])}
    settings = digit | {"start": [2, 1], "size": 32, "steps": 20, "kernel": [1] * 9}
    for route in "contours", "overfitting":
        yield f"Learn, {route}", 1, {"HTTP": partial(guest.send, f"/learn/{route}")}
    for route in LEARN_FIGURES:
        yield f"Learn, {route}", 1, {"HTTP": partial(guest.post, f"/learn/{route}", **settings)}


def measured(times: int, port: int) -> Iterator[tuple[str, int, dict[str, float]]]:
    data = load("starter").subset(np.s_[: FEW * times])
    with TemporaryDirectory() as name:
        folder = Path(name)
        for cases in (
            formats(data, folder, Guest(port)),
            learning(data, folder),
            files(times, folder, Guest(port)),
            commands(times, folder),
            explore(times, folder, Guest(port)),
            learn(data, Guest(port)),
        ):
            for what, size, ways in cases:
                yield what, size, {way: timed(work, WAYS[way]) for way, work in ways.items()}


def main() -> None:
    with started() as server:
        small, large = [list(measured(times, server.port)) for times in (1, 10)]
    table("The library, small / large", "work", "of", *WAYS)
    for (what, few, quick), (_, many, slow) in zip(small, large, strict=True):
        work, _, unit = what.partition(": ")
        times = (f"{duration(quick[w])} / {duration(slow[w])}" if w in quick else "" for w in WAYS)
        row(work, f"{few:,} / {many:,} {unit}" if unit else "", *times)


if __name__ == "__main__":
    main()
