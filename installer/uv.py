"""Getting uv, and running it with the user's own settings for pip."""

from __future__ import annotations

import ast
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from installer.failures import cause_of
from installer.project import locked_version

_SECONDS_PER_DOT = 3
_LINES_SHOWN = 12
_SECTIONS = ("global", "install", ":env:")  # pip lets the later ones win
# uv reads none of pip's settings. Each of these has a variable that does the same, and a separator for its values.
_PIP_TO_UV = {
    "index-url": ("UV_DEFAULT_INDEX", " "),
    "extra-index-url": ("UV_INDEX", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "cert": ("SSL_CERT_FILE", " "),
    "client-cert": ("SSL_CLIENT_CERT", " "),
    "proxy": ("ALL_PROXY", " "),
}


class InstallError(Exception):
    """Its text is for the user."""


def say(text: str, end: str = "\n") -> None:
    """Standard output is kept for the JSON of the lab's commands."""
    print(text, end=end, file=sys.stderr, flush=True)


def program_in(venv: Path, name: str) -> Path:
    return venv / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def run(command: Sequence[object], failure: str, variables: dict[str, str] | None = None) -> str:
    """Returns what it printed, which is shown only if it fails. Meanwhile, dots show that it is working."""
    words, dots = [str(word) for word in command], 0
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=variables) as process:
        while True:
            try:
                output = process.communicate(timeout=_SECONDS_PER_DOT)[0].decode(errors="replace")
                break
            except subprocess.TimeoutExpired:
                say(".", end="")
                dots += 1
    if dots:
        say("")
    if process.returncode:
        raise InstallError("\n".join([*output.splitlines()[-_LINES_SHOWN:], "", f"{failure} {cause_of(output)}"]))
    return output


def pip_settings(python: Path) -> dict[str, str]:
    """From all of pip's files and variables."""
    listing = subprocess.run([python, "-X", "utf8", "-m", "pip", "config", "list"], capture_output=True, check=False)
    lines = (line.partition("=") for line in listing.stdout.decode(errors="replace").splitlines())
    found = {key: value for key, _, value in lines}
    return {
        key[len(section) + 1 :]: ast.literal_eval(value)
        for section in _SECTIONS
        for key, value in found.items()
        if key.startswith(f"{section}.")
    }


def uv_variables(pip: dict[str, str]) -> dict[str, str]:
    """The user's own variables for uv win over their settings for pip."""
    variables = {"UV_SYSTEM_CERTS": "true"}  # as pip does. A school's proxy has its certificate there
    for setting, (variable, separator) in _PIP_TO_UV.items():
        if value := pip.get(setting):
            variables[variable] = value if setting.endswith("cert") else separator.join(value.split())
    if "UV_INDEX" in variables:
        variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # what an extra index means to pip
    if "UV_INDEX_URL" in os.environ:  # the older name, which would lose
        variables.pop("UV_DEFAULT_INDEX", None)
    return {**variables, **os.environ}


class Uv:
    def __init__(self, program: Path, pip: dict[str, str]) -> None:
        self.program, self.pip = program, pip

    def run(self, *words: object, failure: str) -> str:
        return run([self.program, *words], failure, uv_variables(self.pip))

    def install(self, *words: object) -> None:
        no_index = self.pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
        self.run("pip", "install", *["--no-index"] * no_index, *words, failure="The install did not finish.")


def get_uv(root: Path) -> Uv:
    """The locked version, in a small environment of its own, so that .venv can be made with another Python."""
    folder, version = root / ".uv", locked_version(root, "uv")
    python, stamp = program_in(folder, "python"), folder / f"{version}.installed"
    if not (stamp.exists() and python.exists() and subprocess.call([python, "-c", ""]) == 0):
        hint = " On Debian or Ubuntu, it needs the package python3-venv." * (sys.platform == "linux")
        run([sys.executable, "-m", "venv", "--clear", folder], f"Python could not make the folder {folder}.{hint}")
        run([python, "-m", "pip", "install", "--only-binary=:all:", f"uv=={version}"], "The install did not finish.")
        stamp.touch()
    return Uv(program_in(folder, "uv"), pip_settings(python))
