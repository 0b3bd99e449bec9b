"""`holdout-lab` and `python -m lab`: start the app, or run an experiment without it."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from lab.i18n.terminal import say, terminal_language, use_utf8_output
from lab.i18n.text import _, msg
from lab.jobs.preload import importing
from lab.notices import UserError
from lab.paths import OWN_LESSONS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complaint = message[0].upper() + message[1:]  # from argparse, which has a catalog of its own
        raise UserError(msg("{complaint}. See '{command} --help'.", complaint=complaint, command=self.prog))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="holdout-lab", description=_("See supervised learning happen. Without a command, this starts the app.")
    )
    parser.add_argument("--port", type=int, help=_("the port to listen on (default: the first free one from 8501)"))
    parser.add_argument("--no-browser", action="store_true", help=_("do not open the browser"))
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--classroom", action="store_true", help=_("open the lab to a class on the local network"))
    mode.add_argument("--demo", action="store_true", help=_("open the lab to anyone, for short visits with limits"))
    parser.add_argument(
        "--limit", action="append", default=[], metavar="NAME=N", help=_("with --demo: a limit, such as visitors=20")
    )
    parser.add_argument("--listen", metavar="IP", help=_("with --classroom or --demo: listen on this address only"))
    parser.add_argument(
        "--public-url", metavar="URL", help=_("with --classroom or --demo: the address that learners are given")
    )
    parser.add_argument("--lessons", metavar="FOLDER", help=_("add the lessons in this folder"))
    verbs = parser.add_subparsers(dest="verb")
    inspect = verbs.add_parser("inspect", help=_("describe a data set, as JSON"))
    run = verbs.add_parser("run", help=_("train and score a model, as JSON"))
    for verb in (inspect, run):
        verb.add_argument(
            "data", metavar="DATA", help=_("a file, saved work, a link, or built-in data such as singapore")
        )
        verb.add_argument("--target", metavar="COLUMN", help=_("the column to predict"))
        verb.add_argument(
            "--set", action="append", default=[], metavar="NAME=VALUE", help=_("a setting of the model or the data set")
        )
        verb.add_argument("--seed", metavar="N", help=_("the seed of the data, the split, the folds and the model"))
    run.add_argument("--model", metavar="KEY", help=_("the model (default: network)"))
    run.add_argument("--split", help=_("training/validation/test or training/test, in percent (default: 64/16/20)"))
    run.add_argument(
        "--folds",
        metavar="K",
        help=_("cross-validate on the rows outside the test set ('all' leaves one row out at a time)"),
    )
    run.add_argument("--score", metavar="KEY", help=_("the score that judges the model, such as recall or mae"))
    run.add_argument("--search", type=float, metavar="SECONDS", help=_("look for the best model that long, and run it"))
    for command in (parser, run):  # without a default, the verb's would overwrite one given before it
        command.add_argument(
            "--cluster", metavar="ADDRESS", default=argparse.SUPPRESS, help=_("train on a Dask cluster")
        )
    run.add_argument("--open-test", action="store_true", help=_("also score the test set"))
    run.add_argument("--no-verdict", action="store_true", help=_("skip the extra training that the verdict needs"))
    run.add_argument(
        "--export-script",
        metavar="FILE",
        help=_("write the experiment as Python (.py) or a notebook (.ipynb), with its rows beside it"),
    )
    run.add_argument("--save", metavar="FILE", help=_("save the work as a .holdout file, which the app opens"))
    predict = verbs.add_parser("predict", help=_("add a saved model's predictions to new rows"))
    predict.add_argument("work", metavar="FILE.holdout", help=_("saved work, with the model that it shows"))
    predict.add_argument("rows", metavar="ROWS", help=_("a table with the same column names as the features"))
    predict.add_argument("--sheet", metavar="NAME", help=_("the sheet that holds the rows, in a spreadsheet"))
    predict.add_argument(
        "--out", metavar="FILE", help=_("a .csv or .xlsx file to write (default: CSV on standard output)")
    )
    models = verbs.add_parser("pretrained", help=_("list or install the pretrained models"))
    way = models.add_mutually_exclusive_group()
    way.add_argument("--download", choices=("photos", "sentences", "all"), help=_("get it from huggingface.co"))
    way.add_argument("--from", dest="folder", metavar="FOLDER", help=_("install the models that are in this folder"))
    unit = verbs.add_parser("unit", help=_("write the unit's plans, worksheets and keys to a folder"))
    unit.add_argument("folder", metavar="FOLDER", help=_("where to write them"))
    unit.add_argument(
        "--from", dest="source", metavar="LESSONS", help=_("write worksheets and keys for the lessons in this folder")
    )
    check = verbs.add_parser("check-lessons", help=_("read a folder of lessons and test their claims"))
    check.add_argument("folder", nargs="?", metavar="FOLDER", help=_("default: the lab's own lessons"))
    check.add_argument("--seeds", type=int, default=3, metavar="N", help=_("how many seeds to try (default: 3)"))
    verbs.add_parser("health", help=_("ask the running lab whether it can store work and train"))
    backup = verbs.add_parser("backup", help=_("write all work and classes to one file, also while the lab runs"))
    backup.add_argument("file", metavar="FILE", help=_("a new file, or a folder to put one in"))
    restore = verbs.add_parser("restore", help=_("bring a backup back, and set the present work aside"))
    restore.add_argument("file", metavar="FILE", help=_("the backup"))
    certificates = verbs.add_parser("certificates", help=_("write the certificate and key for a Dask cluster"))
    certificates.add_argument("file", metavar="FILE", help=_("a new file, such as cluster.json"))
    site = verbs.add_parser("take-home", help=_("write the lessons as a static site, each as one file"))
    site.add_argument("folder", metavar="FOLDER", help=_("where to write the files"))
    site.add_argument("--from", dest="source", metavar="FOLDER", help=_("default: the lab's own lessons"))
    site.add_argument("--only", action="append", default=[], metavar="NAME", help=_("one lesson, such as overfitting"))
    site.add_argument("--language", default="en", metavar="CODE", help=_("the language of the files (default: en)"))
    actions = verbs.add_parser("teachers", help=_("manage the teachers of a school's server")).add_subparsers(
        dest="action", required=True
    )
    actions.add_parser("list", help=_("list the teachers"))
    add = actions.add_parser("add", help=_("add a teacher, and show their key"))
    renew = actions.add_parser("renew", help=_("give a teacher a new key, and sign them out everywhere"))
    remove = actions.add_parser("remove", help=_("delete a teacher, with their classes and work"))
    remove.add_argument("--yes", action="store_true", help=_("really delete"))
    for action in (add, renew, remove):
        action.add_argument("name", metavar="NAME", help=_("the teacher's name"))
    return parser


def main(words: Sequence[str] | None = None) -> None:
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own reserves a gigabyte, and keeps it
    use_utf8_output()
    try:
        with terminal_language():
            arguments = _parser().parse_args(words)
        if "cluster" in arguments:
            from lab.workspace.pool import use_cluster

            use_cluster(arguments.cluster)
        # Imported late: starting the app needs none of the verbs' libraries, and the verbs need no Streamlit.
        if arguments.verb is None:
            from lab.cli.launch import launch

            if arguments.lessons:
                if not Path(arguments.lessons).is_dir():
                    raise UserError(
                        msg("There is no folder {folder!r} to take lessons from.", folder=arguments.lessons)
                    )
                os.environ[OWN_LESSONS] = str(Path(arguments.lessons).resolve())
            launch(arguments)
        elif arguments.verb in ("health", "backup", "restore", "certificates"):
            from lab.cli.hosting import COMMANDS

            COMMANDS[arguments.verb](arguments)
        elif arguments.verb == "check-lessons":
            from lab.cli.lessons import check_lessons

            print(json.dumps(check_lessons(arguments)))
        elif arguments.verb == "take-home":
            from lab.cli.take_home import take_home

            print(json.dumps(take_home(arguments)))
        elif arguments.verb == "unit":
            from lab.cli.unit import write_unit

            print(json.dumps(write_unit(arguments)))
        elif arguments.verb == "teachers":
            with importing():
                from lab.cli.teachers import teachers

            teachers(arguments)
        elif arguments.verb == "pretrained":
            from lab.cli.pretrained import pretrained

            print(json.dumps(pretrained(arguments)))
        elif arguments.verb == "predict":
            with importing():
                from lab.cli.predict import predict

            predict(arguments)
        else:
            with importing():
                from lab.cli.verbs import inspect, run

            print(json.dumps((run if arguments.verb == "run" else inspect)(arguments), allow_nan=False))
    except UserError as error:
        say(error.text, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
