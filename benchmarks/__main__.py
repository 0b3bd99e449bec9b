import argparse
import importlib

from lab.jobs.preload import load_libraries

NAMES = (
    "training",
    "watched",
    "folds",
    "live",
    "sliders",
    "own_data",
    "pages",
    "accessibility",
    "instruments",
    "verdicts",
    "narrator",
    "honest_scores",
    "table",
    "explain",
    "subgroups",
    "studio",
    "trying",
    "export",
    "storage",
    "classroom",
    "class_picture",
    "classroom_clicks",
    "classroom_load",
    "classroom_school",
    "classroom_lesson",
    "classroom_visits",
    "classroom_faults",
    "grid",
    "matrix",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument(
    "names",
    nargs="*",
    help=f"any of {', '.join(NAMES)} (default: all), and a number of learners for some classroom_ ones",
)
parser.add_argument("--only", nargs="+", metavar="WORD", help="filters and options: see docs/speed.md")
arguments = parser.parse_args()
learners = [int(word) for word in arguments.names if word.isdecimal()]
for name in [word for word in arguments.names if not word.isdecimal()] or NAMES:
    benchmark = importlib.import_module(f"benchmarks.{name}")
    load_libraries(("torch", "sklearn.ensemble"))  # holds the baselines to one thread too
    print(f"\n## {name}", flush=True)
    benchmark.main(*[arguments.only] if arguments.only else learners)
