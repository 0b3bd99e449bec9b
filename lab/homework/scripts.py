"""The scripts of the file. A browser loads no module from file://, so an import map holds each as a data: address."""

import base64
import json
import re
from functools import cache

from lab.paths import ASSETS

ENTRY = "main"
# A script in the first folder takes the place of its namesake in the second: so the recording stands in for the socket.
_FOLDERS = ASSETS / "homework", ASSETS / "live"
_IMPORT = re.compile(r'(?<= from ")[./\w]*/(\w+)\.js(?=";)')


@cache
def import_map() -> str:
    """Of the entry and all that it imports, each under its bare name."""
    addresses: dict[str, str] = {}
    names = [ENTRY]
    for name in names:
        if name not in addresses:
            path = next(file for folder in _FOLDERS if (file := folder / f"{name}.js").exists())
            source = path.read_text(encoding="utf-8")
            names += _IMPORT.findall(source)
            encoded = base64.b64encode(_IMPORT.sub(r"\1", source).encode()).decode()
            addresses[name] = f"data:text/javascript;charset=utf-8;base64,{encoded}"
    return json.dumps({"imports": addresses})
