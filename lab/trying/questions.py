"""What a browser may ask of a model, and the replies."""

from threading import Event
from typing import Annotated

from pydantic import Base64Bytes, BaseModel, Field

from lab.experiment.result import Result
from lab.i18n.text import msg, translated
from lab.notices import Cancelled, UserError, notice_for
from lab.trying.markup import answer_html, explained
from lab.trying.reasons import Attempt, charged_to
from lab.workspace.workspace import Workspace

MOST_PHOTO_BYTES, MOST_CHARACTERS = 12 * 2**20, 5000
LONGEST_QUESTION = MOST_PHOTO_BYTES * 4 // 3 + 200


class Question(BaseModel):
    """It names the run and step that the page shows, so that both speak of one model."""

    run: int
    step: Annotated[int, Field(ge=1)]
    photo: Base64Bytes = b""
    text: Annotated[str, Field(max_length=MOST_CHARACTERS)] = ""
    validation_row: Annotated[int, Field(ge=0)] | None = None  # instead of a photo; it wraps around
    explain: bool = False


def _result(workspace: Workspace, question: Question) -> Result:
    entry = next((each for each in workspace.project.history if each.run.number == question.run), None)
    if not entry or question.step > entry.run.last_usable_step:
        raise UserError(msg("This model is no longer there. Train one, then try again."))
    return workspace.models.result(entry).at(question.step)


def _attempt(result: Result, question: Question, stop: Event) -> Attempt:
    medium, rows = result.spec.dataset.medium, result.spec.parts.validation
    if medium == "photos" and question.validation_row is not None and len(rows):
        return Attempt.of_row(result, rows[question.validation_row % len(rows)], stop)
    if medium == "photos" and question.photo:
        return Attempt.of(result, question.photo, stop)
    if medium == "sentences" and (text := " ".join(question.text.split())):
        return Attempt.of(result, text, stop)
    raise UserError(msg("This model cannot answer that. It learned from another kind of data."))


def reply_to(workspace: Workspace, question: Question, stop: Event) -> dict[str, str]:
    """Pieces of HTML, or an `error` as plain text."""
    try:
        with charged_to(result := _result(workspace, question), stop):
            attempt = _attempt(result, question, stop)
            reply = {"answer": answer_html(result.spec, attempt.outputs, live=True)}
            return reply | explained(attempt)._asdict() if question.explain else reply
    except Cancelled:
        return {"error": ""}
    except Exception as error:
        return {"error": translated(notice_for(error).text)}
