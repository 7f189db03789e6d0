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


@app.post("/predict")
def predict() -> dict[str, Any]:
    data = base64.b64decode(request.get_json()["image"].partition(",")[2])
    image = Image.open(io.BytesIO(data))
    ink = image.getchannel("A") if image.mode == "RGBA" else image.convert("L")
    with torch.inference_mode():
        x = torch_peer.as_input(np.array(ink.resize((28, 28)))[None])
        probabilities = model(x)[0, :10].softmax(0)
    return {"prediction": int(probabilities.argmax()), "probabilities": probabilities.tolist()}


if __name__ == "__main__":
    serve(app, host="127.0.0.1", port=int(sys.argv[1]), threads=4)
