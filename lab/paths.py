"""Where the app's own files are, in a clone and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"
PLOTLY = ASSETS / "plotly" / "plotly-cartesian.min.js.gz"  # a third the size of the whole, which takes seconds to load
OWN_LESSONS = "HOLDOUT_LAB_LESSONS"  # the environment variable that names a teacher's folder

# Each page's address and its folder in `pages`.
PAGES = {
    "": "home",
    "data": "data",
    "table": "table",
    "studio": "studio",
    "split": "split",
    "train": "train",
    "evaluate": "evaluate",
    "cross-validate": "cross_validate",
    "compare": "compare",
    "overfitting": "overfitting",
    "predict": "predict",
    "explain": "explain",
    "share": "share",
    "my-work": "my_work",
    "lessons": "lessons",
    "write": "write",
    "class": "classroom",
    "unit": "unit",
}
