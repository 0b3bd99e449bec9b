"""A Python that runs from any folder. conda-forge's finds its libraries beside itself, and brings Microsoft's."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from installer.portable.targets import PYTHON, Target
from installer.uv import InstallError, run

_UNUSED_PACKAGES = re.compile(r"pip|setuptools|wheel|packaging|tk|readline|ncurses|ld_impl.*|zstd|libgcc|libgomp")
_UNUSED_FILES = re.compile(
    r"(Library/)?(include|libs|Tools|Scripts|compiler_compat|share/(man|doc))/.*"
    r"|.*/(__pycache__|test|idlelib|tkinter|turtledemo|ensurepip|pkgconfig|cmake)/.*"
    r"|.*\.(a|lib|pdb)"
)


def create_python(target: Target, prefix: Path) -> Path:
    if not shutil.which("micromamba"):
        raise InstallError("Building needs micromamba on the PATH. docs/install.md says more.")
    command = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--platform", target.conda_platform]
    command += ["--relocate-prefix", "/opt/holdout-lab"]  # or the builder's own path would be written into the files
    run([*command, "--override-channels", "--channel", "conda-forge", f"python={PYTHON}"], "Python was not fetched.")
    return prefix / target.python


def packages_in(prefix: Path) -> list[dict[str, Any]]:
    """conda's record of each package that the lab needs."""
    records = (json.loads(path.read_bytes()) for path in sorted(prefix.glob("conda-meta/*.json")))
    return [record for record in records if not _UNUSED_PACKAGES.fullmatch(record["name"])]


def copy_python(target: Target, prefix: Path, folder: Path) -> None:
    """A link becomes a copy, as USB sticks have no links."""
    for name in (name for record in packages_in(prefix) for name in record["files"]):
        is_other_program = name.startswith("bin/") and name != target.python
        if (prefix / name).is_file() and not is_other_program and not _UNUSED_FILES.fullmatch(name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(prefix / name, folder / name)
