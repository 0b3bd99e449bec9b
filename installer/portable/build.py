"""Putting the portable folder together."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from installer.libraries import INDEX_VARIABLE, install_cpu_torch, install_libraries
from installer.portable.archive import check_paths, write_zip
from installer.portable.licences import move_library_licences, write_model_licences, write_python_licences
from installer.portable.python import copy_python, create_python, packages_in
from installer.portable.targets import Target
from installer.project import LOCK, ROOT, RUNTIME, locked_version, requirements_in
from installer.uv import InstallError, get_uv, run, say
from lab.pretrained.catalog import PRETRAINED
from lab.pretrained.install import folder_of

_FILES = Path(__file__).parent / "files"
_UNUSED_FOLDERS = ("bin", "Scripts", "share", "etc", "**/tests", "*/include", "torch/test", "torch/share", "*/.agents")
_UNUSED_FILES = (".lock", "**/*.lib", "**/*.a", "torch/bin/*test*", "torch/bin/protoc*", "*/direct_url.json")


def build(target: Target, host: Target, out: Path) -> Path:
    """Returns the zip. The folder that it holds stays beside it."""
    work = out / target.key
    shutil.rmtree(work, ignore_errors=True)
    folder, prefix = work / "Holdout Lab", work / "conda"
    program, licences = folder / "program", folder / "Licences"
    site_packages = program / target.site_packages

    say("Getting Python.")
    python = create_python(target, prefix)
    if target != host:  # the same version, to run here
        python = create_python(host, work / "conda-host")
    copy_python(target, prefix, program)
    write_python_licences(packages_in(prefix), licences)

    say("Installing the libraries.")
    _install(target, python, site_packages)
    write_model_licences(site_packages, licences)
    move_library_licences(site_packages, licences)
    _remove_unused(site_packages)

    say("Compiling, so that the first start is quick.")
    # Unchecked, as zips and USB sticks change the times of files. Some libraries hold files for newer Pythons only.
    options = ["-qq", "-j0", "--invalidation-mode=unchecked-hash", "-s", str(folder)]
    subprocess.run([python, "-I", "-W", "ignore", "-m", "compileall", *options, program], check=False)

    say("Adding the pretrained models.")
    run([sys.executable, "-P", "-m", "lab", "pretrained", "--download", "all"], "The models were not fetched.")
    for kind in PRETRAINED:
        shutil.copytree(folder_of(kind), program / "pretrained" / kind)
    write_launcher(target, folder)
    shutil.copytree(ROOT / "docs", folder / "Manual")
    shutil.copy(ROOT / "LICENSE", licences / "Holdout Lab.txt")
    check_paths(folder, for_windows=target.key == "windows")

    say("Zipping.")
    write_zip(folder, archive := out / f"holdout-lab-{target.key}.zip")
    return archive


def _install(target: Target, python: Path, site_packages: Path) -> None:
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = "14.0"  # torch's oldest
    uv = get_uv(ROOT)
    where = ["--python", python, "--python-platform", target.uv_platform, "--target", site_packages]
    if target.key == "linux" and not install_cpu_torch(uv, locked_version(ROOT, "torch"), where):
        raise InstallError(f"PyTorch's CPU build is out of reach. Check the connection, or set {INDEX_VARIABLE}.")
    install_libraries(uv, requirements_in(ROOT / RUNTIME), requirements_in(ROOT / LOCK), where)
    uv.install(*where, "--no-deps", "--reinstall-package=holdout-lab", ROOT)


def _remove_unused(site_packages: Path) -> None:
    for pattern in _UNUSED_FOLDERS:
        for path in list(site_packages.glob(pattern)):
            shutil.rmtree(path, ignore_errors=True)
    for pattern in _UNUSED_FILES:
        for path in list(site_packages.glob(pattern)):
            path.unlink()


def write_launcher(target: Target, folder: Path) -> None:
    template, newline = ("launcher.cmd", "\r\n") if target.key == "windows" else ("launcher.sh", "\n")
    text = (_FILES / template).read_text(encoding="ascii").replace("@PYTHON@", target.python)
    (launcher := folder / f"Start Holdout Lab{target.launcher_suffix}").write_text(text, newline=newline)
    launcher.chmod(0o755)
    (folder / "Read me.txt").write_text((_FILES / "read-me.txt").read_text(encoding="ascii"), newline=newline)
