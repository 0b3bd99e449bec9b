"""With this folder on PYTHONPATH, no process finds torch or the libraries that are installed only beside it."""

from importlib.machinery import PathFinder

_find_spec = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: (
    None if name in ("torch", "safetensors", "sentencepiece") else _find_spec(name, *rest)
)
