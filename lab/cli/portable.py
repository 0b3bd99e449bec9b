"""What the launcher of a portable folder runs. Its Python lies in `program`, beside the pretrained models."""

import os
import sys
from pathlib import Path

from lab.cli.main import main
from lab.data_folder import FOLDER_VARIABLE as WORK_VARIABLE
from lab.pretrained.install import FOLDER_VARIABLE as MODELS_VARIABLE


def _is_writable(folder: Path) -> bool:
    """By trying, as Windows does not tell otherwise."""
    try:
        folder.mkdir(
            0o777 if os.name == "nt" else 0o700, exist_ok=True
        )  # or no other Windows account could read a stick
        (trial := folder / f"writable-{os.getpid()}").touch()
        trial.unlink()
    except OSError:
        return False
    return True


def use_portable_folder(program: Path) -> None:
    """The work travels with the folder. Where that is read-only, each user's work goes to their own data folder."""
    os.environ.pop("PYTHONHOME", None)  # the workers must not use another Python's files, any more than this process
    os.environ.update(PYTHONNOUSERSITE="1", PYTHONUTF8="1")
    os.environ.setdefault(MODELS_VARIABLE, str(program / "pretrained"))
    if WORK_VARIABLE not in os.environ and _is_writable(work := program.parent / "My work"):
        os.environ[WORK_VARIABLE] = str(work)


if __name__ == "__main__":
    use_portable_folder(Path(sys.prefix).resolve())
    main()
