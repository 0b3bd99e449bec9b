"""Where the app's own files are, in a clone and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"
OWN_LESSONS = "HOLDOUT_LAB_LESSONS"  # the environment variable that names a teacher's folder
