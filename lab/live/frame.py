"""The bytes of a frame: the length of a JSON header, the header, then the arrays that it points to."""

import json
from typing import Any

import numpy as np

_ALIGNMENT = 4  # typed arrays in the browser must start on a multiple of their item's size


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % _ALIGNMENT)


def pack(message: dict[str, Any]) -> bytes:
    """Arrays anywhere in the message, of uint8 or float32, arrive as typed arrays."""
    body = bytearray()

    def point_to(array: np.ndarray) -> dict[str, object]:
        pointer = {"array": array.dtype.name, "offset": len(body), "length": array.size}
        body.extend(_padded(array.tobytes(), b"\0"))
        return pointer

    header = _padded(json.dumps(message, default=point_to, allow_nan=False).encode(), b" ")
    return len(header).to_bytes(4, "little") + header + body
