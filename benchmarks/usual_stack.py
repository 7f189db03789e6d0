"""The usual demo server: Flask, a Pillow resize, and our CNN in PyTorch, under waitress."""

import base64
import io
import sys
from typing import Any

import numpy as np
import torch
from flask import Flask, request
from PIL import Image
from waitress import serve

from benchmarks import torch_peer

torch.set_num_threads(1)  # Requests run side by side, so more threads only slow it down.
model = torch_peer.for_reading(torch_peer.from_model_file("weights/cnn.npz"))
app = Flask(__name__)


def read(data_urls: list[str]) -> list[dict[str, Any]]:
    def pixels(data_url: str) -> np.ndarray:
        image = Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2])))
        ink = image.getchannel("A") if image.mode == "RGBA" else image.convert("L")
        return np.asarray(ink.resize((28, 28)))

    with torch.inference_mode():
        x = torch_peer.as_input(np.array(list(map(pixels, data_urls))))
        rows = model(x)[:, :10].softmax(1).tolist()
    return [{"prediction": row.index(max(row)), "probabilities": row} for row in rows]


@app.post("/predict")
def predict() -> dict[str, Any]:
    return read([request.get_json()["image"]])[0]


@app.post("/predict/batch")
def predict_batch() -> dict[str, Any]:
    return {"results": read(request.get_json()["images"])}


if __name__ == "__main__":
    serve(app, host="127.0.0.1", port=int(sys.argv[1]), threads=4)
