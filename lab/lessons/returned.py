"""Answers that come back from a take-home file, as a code or as a text file that holds the code.

A code is `HL1`, gzipped JSON in Base32, and `HL9`. gzip brings the checksum. Only letters and digits count, in either
case, so line breaks, spaces and the quoting of e-mail do no harm. assets/homework/code.js writes it.
"""

import base64
import gzip
import hashlib
import json
import re
import zlib
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from lab.i18n.formats import without_region
from lab.i18n.text import msg
from lab.lessons.answers import answer_to, typed_answer
from lab.lessons.catalog import in_each_language
from lab.lessons.lesson import Lesson, Step
from lab.models.catalog import MODELS
from lab.notices import UserError, shortened
from lab.project.notebook import MOST_ANSWER_CHARACTERS, MOST_NAME_CHARACTERS, Answer
from lab.reading.upload import decode
from lab.sharing.fields import read_settings

SUFFIX = ".txt"
MOST_BYTES = 2 * 2**20  # of a file, of pasted text, and of a code's content
_START = re.compile(r"HL(\d)(?=D6FQ)")  # gzip's first bytes follow the version
_END = "HL9"  # Base32 has no 9
_LOOK_ALIKES = str.maketrans("018", "OIB")  # for a code that was typed from paper
_Short = Annotated[str, Field(max_length=1000)]


class _Strict(BaseModel, frozen=True, strict=True, extra="forbid"):
    pass


class Chosen(_Strict, frozen=True):
    option: int = Field(ge=0)


class Typed(_Strict, frozen=True):
    text: str = Field(max_length=MOST_ANSWER_CHARACTERS)


class Reached(_Strict, frozen=True):
    """A goal's model. Its scores are not sent: the lab trains it again."""

    model: dict[_Short, _Short] = Field(max_length=100)
    step: int = Field(ge=1)


class Returned(_Strict, frozen=True):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_NAME_CHARACTERS)]
    key: _Short
    title: _Short
    fingerprint: _Short
    answers: dict[int, Chosen | Typed | Reached] = Field(max_length=1000)  # by step number

    def answers_to(self, lesson: Lesson) -> dict[int, Answer]:
        """By step number. None of them is marked yet."""
        if self.fingerprint not in map(fingerprint, (lesson, *in_each_language(lesson))):
            if self.key == lesson.key:
                text = msg(
                    "These answers are for another version of '{title}', with other questions or in another language.",
                    title=lesson.title,
                )
            else:
                text = msg("These answers are for another lesson: '{title}'.", title=shortened(self.title, 80))
            raise UserError(text)
        steps = dict(enumerate(lesson.steps, 1))
        return {number: _answer(steps.get(number), number, given) for number, given in sorted(self.answers.items())}


def fingerprint(lesson: Lesson) -> str:
    """Of the questions and their experiments. The key is left out, or trying each option would find it."""
    questions = [
        (step.kind, step.question, [option.text for option in step.options], step.show, step.settings, step.goals)
        for step in lesson.steps
    ]
    return hashlib.sha256(without_region(json.dumps(questions, sort_keys=True)).encode()).hexdigest()[:12]


def _answer(step: Step | None, number: int, given: Chosen | Typed | Reached) -> Answer:
    match given:
        case Chosen(option=place) if step and place < len(step.options):
            return answer_to(step, place)
        case Typed(text=text) if step and step.kind in ("number", "written") and text.strip():
            return typed_answer(step, text)
        case Reached(model=fields) if step and step.link and step.kind == "goal" and fields.get("model") in MODELS:
            spec = step.link.spec.having(model=read_settings("model", MODELS[fields["model"]](), fields))
            words = spec.model_name(given.step)
            return Answer(question=step.question, chosen=words, model=fields, step=given.step, message=words)
    raise UserError(msg("The answer to step {step} does not fit that step of the lesson.", step=number))


def code_for(lesson: Lesson, name: str, answers: Mapping[int, Mapping[str, Any]]) -> str:
    """The code that a take-home file of that lesson gives for those answers."""
    head = {"name": name, "key": lesson.key, "title": lesson.title, "fingerprint": fingerprint(lesson)}
    packed = gzip.compress(json.dumps(head | {"answers": answers}).encode(), mtime=0)
    return f"HL1-{base64.b32encode(packed).decode().rstrip('=')}-{_END}"


def codes_in(text: str) -> list[str]:
    """Each code once, also those that are cut short. Other words around them are left out."""
    _check_size(len(text))
    letters = re.sub(r"[^A-Z0-9]", "", text.upper())
    starts = [match.start() for match in _START.finditer(letters)]
    pieces = (letters[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))
    return list(dict.fromkeys("".join(piece.partition(_END)[:2]) for piece in pieces))


def read_answers(given: bytes | str) -> Returned:
    """One learner's file or code. Raises `UserError` with the cause if it cannot be trusted to be whole."""
    _check_size(len(given))
    text = decode(given)[0] if given and isinstance(given, bytes) else str(given or "")
    if 'data-holds="recording"' in text:
        raise UserError(msg("This is the lesson itself. The answers come from its last page, as a file or a code."))
    codes = codes_in(text)
    if not codes:
        raise UserError(msg("There is no code of answers in this. A code starts with HL1 and ends with HL9."))
    if len(codes) > 1:
        raise UserError(msg("There is more than one code of answers in this. Paste them as text instead."))
    if not codes[0].startswith("HL1"):
        raise UserError(msg("These answers come from a newer version of the lab. Update the lab to read them."))
    if not codes[0].endswith(_END):
        raise UserError(msg("The end of this code is missing. Ask for all of it, up to HL9."))
    try:
        return Returned.model_validate_json(_unpacked(codes[0][3:-3].translate(_LOOK_ALIKES)))
    except ValidationError as error:
        field = shortened(".".join(map(str, error.errors()[0]["loc"][:2])), 40) or "JSON"
        raise UserError(msg("This code was not made by a take-home file: '{field}' is wrong.", field=field)) from None


def _unpacked(letters: str) -> bytes:
    unzip = zlib.decompressobj(16 + zlib.MAX_WBITS)
    try:
        content = unzip.decompress(base64.b32decode(letters + "=" * (-len(letters) % 8)), MOST_BYTES + 1)
    except (ValueError, zlib.error):
        content = b""
    _check_size(len(content))
    if not (content and unzip.eof) or unzip.unused_data:
        raise UserError(msg("Part of this code is missing or was changed on its way. Ask for it again."))
    return content


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(msg("This is too large to be answers. The limit is {most} MB.", most=MOST_BYTES // 2**20))
