"""Set up Holdout Lab if that has not been done, then start it.

python start.py          start the app and open the browser
python start.py test     run the tests; further words go to pytest

Any other words go to the `holdout-lab` command.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirements: str) -> None:
    """Skipped while the list is the one last installed. An interrupted install is picked up again."""
    wanted, stamp = hashlib.sha256((ROOT / requirements).read_bytes()).hexdigest(), VENV / f"{requirements}.installed"
    if stamp.exists() and stamp.read_text() == wanted and PYTHON.exists():
        return
    has_pip = PYTHON.exists() and not subprocess.call([PYTHON, "-c", "import pip"], stderr=subprocess.DEVNULL)
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", "--clear", VENV]):
        sys.exit("Could not make the .venv folder. On Debian or Ubuntu, install the package python3-venv first.")
    print(f"Installing {requirements}. This happens once and takes a few minutes.", flush=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "-r", ROOT / requirements]):
        sys.exit("The install did not finish. Check the internet connection and the lines above, then try again.")
    stamp.write_text(wanted)


def main(words: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  # this file is what an older Python meets first
        sys.exit(f"Holdout Lab needs Python 3.11 or newer. This is Python {sys.version.split()[0]}.")
    install("requirements.txt")
    if words[:1] == ["test"]:
        install("requirements-dev.txt")
        return subprocess.call([PYTHON, "-m", "pytest", *words[1:]], cwd=ROOT)
    command = [str(PYTHON), "-P", "-m", "lab", *words]  # -P: or a random.py in this folder would be imported
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    if os.name != "nt":
        os.execve(PYTHON, command, environment)  # so that stopping this process stops the app
    return subprocess.call(command, env=environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
