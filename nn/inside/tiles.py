"""Arrays as small pictures for the page."""

from base64 import b64encode
from typing import Any

import numpy as np

from nn.engine.arrays import Array


def tiles(values: Array, most: int = 4096) -> dict[str, Any]:
    """(count, height, width) values as signed bytes, where 127 stands for `scale`.

    Only as many tiles as fit into `most` values are sent. `total` is how many there were.
    """
    values = values.reshape(-1, *values.shape[-2:])
    shown = np.nan_to_num(values[: max(most // values[0].size, 1)].astype(np.float32))
    scale = float(np.abs(shown).max()) or 1.0
    data = b64encode(np.rint(shown / scale * 127).astype(np.int8).tobytes()).decode()
    return {"shape": shown.shape, "total": len(values), "scale": scale, "data": data}
