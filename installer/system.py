"""Which Pythons and systems the locked libraries have wheels for. As a script, it describes its own Python."""

from __future__ import annotations

import json
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

OLDEST, NEWEST = 11, 14  # minor versions of Python 3. The newest is the newest that the locked torch serves
_NEWEST_ON_OLD_MACOS = 12  # pyproj's last wheels for macOS 13 stop there
_TORCH_MACOS, _TORCH_GLIBC = 14, (2, 28)
_PROCESSORS = {"amd64": "x86_64", "arm64": "aarch64"}
_DARWIN_TO_MACOS = 9


class System(NamedTuple):
    os: str  # windows, macos or linux, as uv names them
    processor: str  # the computer's
    built_for: str  # the processor that this Python was built for, which differs under emulation
    minor: int
    standard: bool = True  # CPython, and not its free-threaded build
    macos: int = 0
    glibc: str = ""

    @property
    def is_old_macos(self) -> bool:
        return self.os == "macos" and self.macos < _TORCH_MACOS

    @property
    def newest(self) -> int:
        return _NEWEST_ON_OLD_MACOS if self.is_old_macos else NEWEST

    @property
    def wanted_processor(self) -> str:
        """Windows on ARM runs programs for Intel processors, and only those have all the wheels."""
        return "x86_64" if self.os == "windows" else self.processor

    @property
    def python_request(self) -> str:
        """A suitable Python, as `uv venv --python` takes it."""
        if self.standard and self.built_for == self.processor == self.wanted_processor:
            return f"cpython>=3.{OLDEST},<3.{self.newest + 1}"
        # Named in full, or uv might find the same kind again. Python 3.12 has no free-threaded build.
        return f"cpython-3.12-{self.os}-{self.wanted_processor}"

    @property
    def python_problem(self) -> str:
        """Why another Python is needed. Empty if this one will do."""
        if not OLDEST <= self.minor <= self.newest:
            age, where = "old" if self.minor < OLDEST else "new", f" on macOS {self.macos}" * self.is_old_macos
            return f"Python 3.{self.minor} is too {age}: the lab's libraries need 3.{OLDEST} to 3.{self.newest}{where}."
        if not self.standard:
            return "The lab's libraries need the standard build of Python, not PyPy or a free-threaded one."
        if self.built_for != self.wanted_processor:
            return f"This Python is for {self.built_for} processors, and the lab needs one for {self.wanted_processor}."
        return ""

    @property
    def torch_problem(self) -> str:
        """Why no Python would get torch here. Empty if one would."""
        if self.os == "macos" and self.processor == "x86_64":
            return "PyTorch is no longer made for Macs with an Intel processor."
        if self.is_old_macos:
            return f"PyTorch needs macOS {_TORCH_MACOS} or newer, and this is macOS {self.macos}."
        if self.wanted_processor not in ("x86_64", "aarch64"):
            return f"PyTorch is not made for {self.processor} processors."
        if self.os == "linux" and tuple(map(int, (self.glibc or "0").split(".")[:2])) < _TORCH_GLIBC:
            return "PyTorch needs a Linux with glibc {}.{} or newer.".format(*_TORCH_GLIBC)
        return ""


def this_system() -> System:
    name = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    processor = built_for = platform.machine().lower()
    macos = 0
    if name == "windows":
        built_for = sysconfig.get_platform().replace("win32", "win-x86").partition("-")[2]
    if name == "macos":
        processor = "arm64" if "ARM64" in platform.version() else processor  # also under Rosetta
        macos = int(platform.release().split(".")[0]) - _DARWIN_TO_MACOS  # mac_ver() says 10.16 in older builds
    return System(
        name,
        _PROCESSORS.get(processor, processor),
        _PROCESSORS.get(built_for, built_for),
        sys.version_info.minor,
        sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED"),
        macos,
        platform.libc_ver()[1] if name == "linux" and platform.libc_ver()[0] == "glibc" else "",
    )


def system_of(python: Path) -> System | None:
    """None if that Python does not run."""
    try:
        return System(*json.loads(subprocess.run([python, "-I", __file__], capture_output=True, check=True).stdout))
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None


if __name__ == "__main__":
    print(json.dumps(this_system()))
