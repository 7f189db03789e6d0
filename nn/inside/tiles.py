"""Packing arrays as small pictures for the page. static/js/lib/tiles.js unpacks them."""

from base64 import b64encode
from typing import Any

import numpy as np

from nn.engine.arrays import Array


def tiles(values: Array, max_values: int = 4096) -> dict[str, Any]:
    """Pack (count, height, width) values as signed bytes, in which 127 stands for `scale`.

    Only as many tiles as fit into `max_values` are sent, and `total` says how many there were.
    """
    values = values.reshape(-1, *values.shape[-2:])
    sent = np.nan_to_num(values[: max(max_values // values[0].size, 1)].astype(np.float32))
    scale = float(np.abs(sent).max()) or 1.0
    data = b64encode(np.rint(sent / scale * 127).astype(np.int8).tobytes()).decode()
    return {"shape": sent.shape, "total": len(values), "scale": scale, "data": data}
