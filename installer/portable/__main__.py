"""`python start.py build`"""

import argparse
import sys
from pathlib import Path

from installer.portable.build import build
from installer.portable.targets import TARGETS
from installer.project import ROOT
from installer.system import this_system
from installer.uv import InstallError, say


def main() -> None:
    system = this_system()
    parser = argparse.ArgumentParser("python start.py build", description="Build a portable folder, and zip it.")
    parser.add_argument("system", nargs="?", choices=TARGETS, default=system.os, help="default: this one")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="FOLDER", help="default: dist")
    arguments = parser.parse_args()
    host, target = TARGETS.get(system.os), TARGETS[arguments.system]
    if not host or host.processor != system.wanted_processor:
        raise InstallError("Building needs Windows, a Mac with Apple silicon, or Linux on an x86-64 processor.")
    if target not in (host, TARGETS["windows"]):
        raise InstallError(f"The folder for {target.key} can be built only on that system.")
    archive = build(target, host, arguments.out.resolve())
    say(f"Built {archive} ({archive.stat().st_size / 1e6:,.0f} MB).")


try:
    main()
except InstallError as error:
    sys.exit(str(error))
