"""Keeping .venv in step with the lists of libraries."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

from installer.libraries import install_cpu_torch, install_libraries
from installer.project import LOCK, locked_version, requirements_in, without
from installer.system import System, system_of, this_system
from installer.uv import InstallError, Uv, get_uv, program_in, say

_TORCH_AND_ITS_HELPERS = ("torch", "safetensors", "sentencepiece")
_OLDER_ON_OLD_MACOS = ("geopandas", "pyproj")  # the locked pyproj has no wheel there, and geopandas needs it


def wanted_and_locked(root: Path, lists: list[str], system: System) -> tuple[list[str], list[str]]:
    wanted = ["pip", *(each for name in lists for each in requirements_in(root / name))]
    return (
        without(wanted, _TORCH_AND_ITS_HELPERS if system.torch_problem else ()),
        without(requirements_in(root / LOCK), _OLDER_ON_OLD_MACOS if system.is_old_macos else ()),
    )


class Environment:
    def __init__(self, root: Path) -> None:
        self._root, self._folder = root, root / ".venv"
        self.python = program_in(self._folder, "python")

    def prepare(self, lists: list[str]) -> None:
        """Installs only if a list, the lock or the system has changed."""
        system = system_of(self.python)
        if not (system and all(self._is_installed(name, system) for name in lists)):
            system = self._install(lists, system)
        if system.torch_problem:
            say(f"{system.torch_problem} The lab runs without the neural network and the pretrained models.")

    def _stamp(self, name: str) -> Path:
        return self._folder / f"{name}.installed"

    def _digest(self, name: str, system: System) -> str:
        return hashlib.sha256(repr(wanted_and_locked(self._root, [name], system)).encode()).hexdigest()

    def _is_installed(self, name: str, system: System) -> bool:
        return self._stamp(name).exists() and self._stamp(name).read_text() == self._digest(name, system)

    def _install(self, lists: list[str], system: System | None) -> System:
        """An environment with a suitable Python is upgraded in place. Any other is made anew, or not at all."""
        kept = system if system and not system.python_problem else None
        say("Updating the lab's libraries." if kept else "Installing the lab's libraries. This happens once.")
        try:
            uv = get_uv(self._root)
            system = kept or self._create(uv)
            self._fill(uv, lists, system)
        except BaseException:
            if not kept:
                shutil.rmtree(self._folder, ignore_errors=True)
            raise
        for name in lists:
            self._stamp(name).write_text(self._digest(name, system))
        return system

    def _create(self, uv: Uv) -> System:
        system, python, failure = this_system(), sys.executable, f"The folder {self._folder} could not be made."
        if system.python_problem:
            say(f"{system.python_problem} Getting one that suits, for the lab alone.")
            python = system.python_request
            failure = f"{system.python_problem} The lab could not get a suitable Python, but you can install one."
        shutil.rmtree(self._folder, ignore_errors=True)
        uv.run("venv", "--no-project", "--python", python, self._folder, failure=failure)
        if not (made := system_of(self.python)) or made.python_problem:
            raise InstallError(failure)
        return made

    def _fill(self, uv: Uv, lists: list[str], system: System) -> None:
        where, version = ["--python", self.python], locked_version(self._root, "torch")
        needs_torch = not system.torch_problem and not any(self._folder.glob(f"lib/*/*/torch-{version}[.+]*"))
        if system.os == "linux" and needs_torch and not install_cpu_torch(uv, version, where):
            say("PyTorch's CPU build is out of reach, so the lab takes its usual build, a download of about 3 GB.")
        install_libraries(uv, *wanted_and_locked(self._root, lists, system), where)
        if system.os == "windows" and subprocess.call([self.python, "-c", "import ctypes; ctypes.CDLL('msvcp140')"]):
            raise InstallError(
                "PyTorch needs the Microsoft Visual C++ Redistributable (x64). "
                "Install it and try again, or use the lab's portable download, which has it inside."
            )
