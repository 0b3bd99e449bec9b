"""Installing the locked versions of the libraries."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from installer.uv import InstallError, Uv

INDEX_VARIABLE = "HOLDOUT_LAB_TORCH_INDEX"
_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def install_cpu_torch(uv: Uv, version: str, where: Sequence[object]) -> bool:
    """On Linux, the usual index has only the build for graphics cards. The user's own sources are asked first."""
    for index in ([], ["--index", os.environ.get(INDEX_VARIABLE, _CPU_INDEX)]):
        try:
            uv.install(*where, *index, "--no-deps", f"torch=={version}+cpu")
        except InstallError:
            continue
        return True
    return False


def install_libraries(uv: Uv, wanted: list[str], locked: list[str], where: Sequence[object]) -> None:
    """The lock only limits versions, so the graphics-card libraries in it come only with a torch that needs them."""
    with TemporaryDirectory() as folder:
        constraints = Path(folder, "locked.txt")
        constraints.write_text("\n".join(locked), encoding="utf-8")
        # As a URL, since uv splits this option at spaces. odfpy, for the tests, is pure Python but has no wheel.
        uv.install(*where, "--constraints", constraints.as_uri(), "--only-binary=:all:", "--no-binary=odfpy", *wanted)
