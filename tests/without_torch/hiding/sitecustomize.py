"""With this folder on PYTHONPATH, no process finds torch or the libraries that are installed only beside it."""

import sys
from importlib.machinery import PathFinder


class HidingFinder(PathFinder):
    @classmethod
    def find_spec(cls, name, *rest):
        return None if name in ("torch", "safetensors", "sentencepiece") else super().find_spec(name, *rest)


sys.meta_path[sys.meta_path.index(PathFinder)] = HidingFinder
