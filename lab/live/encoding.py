"""The bytes of a message: the length of a JSON header, the header, then the arrays that it points to."""

import json
from typing import Any

import numpy as np

from lab.i18n.text import translated

_ALIGNMENT = 4  # typed arrays in the browser must start on a multiple of their item's size
_ARRAYS = {"B": "uint8", "f": "float32"}


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % _ALIGNMENT)


def pack(message: dict[str, Any]) -> bytes:
    """Arrays anywhere in the message, of uint8 or float32, arrive as typed arrays. Bytes are a message within it."""
    body = bytearray()

    def point_to(part: np.ndarray | bytes) -> dict[str, object]:
        if isinstance(part, bytes):
            pointer: dict[str, object] = {"array": "frame", "offset": len(body)}
        else:
            pointer = {"array": _ARRAYS[part.dtype.char], "offset": len(body), "length": part.size}
            part = part.tobytes()
        body.extend(_padded(part, b"\0"))
        return pointer

    header = _padded(json.dumps(message, default=point_to, allow_nan=False, check_circular=False).encode(), b" ")
    return b"".join((len(header).to_bytes(4, "little"), header, body))


def in_language(part: Any) -> Any:
    """With every message in the reader's language. Until then, parts can be cached and shared between viewers."""
    if isinstance(part, dict):
        return {name: in_language(each) for name, each in part.items()}
    if isinstance(part, list | tuple):
        return [in_language(each) for each in part]
    return translated(part) if isinstance(part, str) else part
