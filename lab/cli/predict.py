"""`predict`: new rows, with the predictions of a saved file's model beside them."""

import sys
from argparse import Namespace
from pathlib import Path

from lab.cli.inputs import read_file
from lab.cli.outputs import checked_path, write_file
from lab.experiment.new_rows import predicted
from lab.experiment.result import fit
from lab.export.predictions import Predictions, file_of, read_features
from lab.i18n.terminal import say
from lab.i18n.text import msg
from lab.jobs.executor import InlineExecutor
from lab.jobs.preload import load_libraries
from lab.jobs.progress import Progress
from lab.notices import UserError, listed
from lab.reading import limits
from lab.reading.upload import Upload
from lab.sharing import saved


def predict(arguments: Namespace) -> None:
    """A saved file holds no weights, so the model is trained again up to its step. Notices go to standard error."""
    out = None if arguments.out is None else _out_path(arguments)
    entry = saved.load(_file(arguments.work, saved.MOST_BYTES)).entry
    if not (entry and entry.run.step):
        raise UserError(
            msg("{file!r} shows no trained model. Train one, and save the work again.", file=arguments.work)
        )
    spec = entry.spec
    rows, features, notices = read_features(spec, _file(arguments.rows, limits.MOST_BYTES), arguments.sheet)
    load_libraries(spec.model.libraries)
    result = fit(spec, InlineExecutor(), Progress(), entry.step, record=False)
    predictions = Predictions.of(rows, spec, predicted(result, features))
    as_workbook = out is not None and out.suffix.lower() == ".xlsx"
    content = file_of(predictions, as_workbook)
    if len(rows.table.sheets) > 1 and not arguments.sheet:
        sheet = listed([rows.table.assumed.sheet])
        say(msg("The rows are from the sheet {sheet}. Use --sheet to pick another.", sheet=sheet), file=sys.stderr)
    for notice in [*notices, *([] if as_workbook else predictions.csv_notices())]:
        say(notice.text, file=sys.stderr)
    if out:
        write_file(out, content)
    else:
        sys.stdout.buffer.write(content)


def _out_path(arguments: Namespace) -> Path:
    out = checked_path("--out", arguments.out, "predictions.csv")
    if out.resolve() in (Path(arguments.work).resolve(), Path(arguments.rows).resolve()):
        raise UserError(
            msg("Writing {file!r} would overwrite a file that was given. Use another name.", file=arguments.out)
        )
    if out.suffix.lower() in (".xls", ".xlsb", ".xlsm", ".ods", ".parquet", ".json", ".sav"):
        raise UserError(msg("--out writes .csv or .xlsx, not {ending}.", ending=out.suffix))
    return out


def _file(name: str, most_bytes: int) -> Upload:
    try:
        return read_file(Path(name), most_bytes)
    except OSError as error:
        raise UserError(
            msg("{file!r} cannot be read as a file ({reason}).", file=name, reason=error.strerror)
        ) from None
