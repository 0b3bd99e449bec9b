"""One text file of licences for each thing in the portable folder."""

import re
import shutil
from collections.abc import Iterable
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import Any

from lab.pretrained.catalog import PRETRAINED

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_FIELDS = ("Author", "Author-email", "License-Expression", "License", "Home-page", "Project-URL")


def _write(path: Path, heading: list[str], base: Path, files: Iterable[Path]) -> None:
    parts = ["\n".join(heading)]
    for file in sorted(files):
        if file.is_file() and file.suffix.lower() not in (".docx", ".rtf", ".py"):  # Microsoft's come as text too
            parts.append(f"===== {file.relative_to(base).as_posix()} =====\n\n{file.read_text('utf-8', 'replace')}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(parts), encoding="utf-8")


def write_python_licences(records: list[dict[str, Any]], folder: Path) -> None:
    for record in records:
        base = Path(record["extracted_package_dir"], "info", "licenses")
        heading = [f"{record['name']} {record['version']}, as built by conda-forge", f"License: {record['license']}"]
        _write(folder / "Python" / f"{record['name']}.txt", heading, base, base.rglob("*"))


def move_library_licences(site_packages: Path, folder: Path) -> None:
    """Moved and not copied, since torch's have paths that are too long for Windows."""
    for info in site_packages.glob("*.dist-info"):
        library = PathDistribution(info)
        heading = [f"{library.name} {library.version}"]
        heading += [f"{field}: {value}" for field in _FIELDS for value in library.metadata.get_all(field) or ()]
        files = (site_packages / file for file in library.files or () if _LICENCE_FILE.search(str(file)))
        _write(folder / "Libraries" / f"{library.name.lower().replace('_', '-')}.txt", heading, site_packages, files)
        shutil.rmtree(info / "licenses", ignore_errors=True)


def write_model_licences(site_packages: Path, folder: Path) -> None:
    """The models and a few libraries name Apache 2.0 but come without its text, which another library has."""
    heading = [f"{each.name} ({each.repository} on Hugging Face): {each.licence}" for each in PRETRAINED.values()]
    [apache] = site_packages.glob("huggingface_hub-*.dist-info/licenses/LICENSE")
    _write(folder / "Pretrained models.txt", heading, site_packages, [])
    shutil.copy(apache, folder / "Apache-2.0.txt")
