import ast
import re

import pytest
from packaging.requirements import Requirement

from installer.project import DEVELOPMENT, LOCK, ROOT, RUNTIME, locked_version, name_of, requirements_in
from installer.system import System


def test_the_lock_has_every_library_in_its_range():
    """If not, run `python start.py lock`."""
    locked = {name_of(line) for line in requirements_in(ROOT / LOCK)}
    for line in requirements_in(ROOT / RUNTIME) + requirements_in(ROOT / DEVELOPMENT):
        assert name_of(line) in locked
        assert locked_version(ROOT, name_of(line)) in Requirement(line).specifier


def test_the_lock_has_one_public_version_of_each_and_no_address():
    lines = requirements_in(ROOT / LOCK)
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.]+( ; [^/\\]+)?", line) for line in lines)
    assert len({name_of(line) for line in lines}) == len(lines)


def test_a_python_that_is_too_old_can_read_the_installer():
    for path in [ROOT / "start.py", *ROOT.glob("installer/*.py")]:
        assert ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 8)).body


@pytest.mark.parametrize(
    ("system", "fetched", "without_torch"),
    [
        (System("linux", "x86_64", "x86_64", 11, glibc="2.36"), "", ""),
        (System("linux", "x86_64", "x86_64", 10, glibc="2.35"), "cpython>=3.11,<3.15", ""),
        (System("linux", "x86_64", "x86_64", 14, False, glibc="2.39"), "cpython-3.12-linux-x86_64", ""),
        (System("linux", "x86_64", "x86_64", 12, glibc="2.9"), "", "glibc 2.28"),
        (System("windows", "x86_64", "x86_64", 15), "cpython>=3.11,<3.15", ""),
        (System("windows", "x86_64", "x86", 13), "cpython-3.12-windows-x86_64", ""),
        (System("windows", "aarch64", "aarch64", 13), "cpython-3.12-windows-x86_64", ""),
        (System("windows", "aarch64", "x86_64", 13), "", ""),
        (System("macos", "aarch64", "aarch64", 14, macos=14), "", ""),
        (System("macos", "aarch64", "x86_64", 13, macos=15), "cpython-3.12-macos-aarch64", ""),
        (System("macos", "aarch64", "aarch64", 13, macos=13), "cpython>=3.11,<3.13", "this is macOS 13"),
        (System("macos", "x86_64", "x86_64", 13, macos=15), "", "Intel"),
    ],
)
def test_each_system_gets_a_python_with_wheels_or_the_reason_for_no_torch(system, fetched, without_torch):
    assert (system.python_request if system.python_problem else "") == fetched
    assert without_torch in system.torch_problem and bool(without_torch) == bool(system.torch_problem)
