"""Answers that come back from take-home files join an assignment. Each file gets one line that says what happened."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Literal

import regex

from lab.classroom.credentials import LONGEST_NICKNAME, visible_text
from lab.classroom.gradebook import Gradebook
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.classroom.work import Work, is_same
from lab.i18n.text import Message, joined, msg, nmsg
from lab.lessons.returned import read_answers
from lab.notices import UserError, all_of, shortened
from lab.project.notebook import Answer

_MOST_CANDIDATES = 9  # each is a button


@dataclass(frozen=True)
class Outcome:
    """With `ask`, nothing is stored yet. The teacher says whose the answers are: a candidate's, or a new learner's."""

    source: str  # the file's name, or which of the pasted codes
    kind: Literal["added", "same", "ask", "refused"]
    text: Message
    name: str = ""
    candidates: tuple[Member, ...] = ()
    answers: dict[int, Answer] = field(default_factory=dict)


def take_in(room: Classroom, book: Gradebook, source: str, given: bytes | str) -> Outcome:
    try:
        returned = read_answers(given)
        return _match(room, book, source, visible_text(returned.name), returned.answers_to(book.lesson))
    except UserError as error:
        return Outcome(source, "refused", error.text)


def add_to_learner(learner: Member, room: Classroom, book: Gradebook, asked: Outcome) -> Outcome:
    if learner not in room.learners:
        raise UserError(msg("This learner is no longer in the class."))
    return _added(book, asked.source, learner, asked.answers)


def add_as_new_learner(room: Classroom, book: Gradebook, asked: Outcome) -> Outcome:
    return _enrolled(room, book, asked.source, asked.name, asked.answers)


def _match(room: Classroom, book: Gradebook, source: str, name: str, answers: dict[int, Answer]) -> Outcome:
    if not name:
        raise UserError(msg("These answers have no name. Ask for them again, with a name."))
    if not answers:
        raise UserError(msg("{name} has answered no question in this.", name=shortened(name)))
    named = _namesakes(room, name)
    if not (candidates := named or _similar(room, name)):
        return _enrolled(room, book, source, name, answers)
    if len(candidates) > 1:
        return Outcome(source, "ask", _which_one(book, name, candidates, answers), name, candidates, answers)
    (learner,) = candidates
    work = book.work(learner.id)
    new = _new_steps(work, answers)
    if named and work.receipt and not new:
        return Outcome(source, "same", msg("{name} has already handed in these same answers.", name=learner.nickname))
    warning = _warning(work, new)
    if not named:
        question = msg("Is {name} your learner {nickname}?", name=shortened(name), nickname=learner.nickname)
    elif warning:
        question = msg("This is a second version from {name}.", name=learner.nickname)
    else:
        return _added(book, source, learner, answers)
    return Outcome(source, "ask", joined(filter(None, [question, warning])), name, candidates, answers)


def _which_one(book: Gradebook, name: str, candidates: tuple[Member, ...], answers: dict[int, Answer]) -> Message:
    sentences = [msg("Which of your learners is {name}?", name=shortened(name))]
    for learner in candidates:
        work = book.work(learner.id)
        if warning := _warning(work, _new_steps(work, answers)):
            sentences.append(msg("For {name}: {warning}", name=learner.nickname, warning=warning))
    return joined(sentences)


def _new_steps(work: Work, answers: dict[int, Answer]) -> list[int]:
    return [step for step, answer in answers.items() if not is_same(work.answer(step), answer)]


def _warning(work: Work, new_steps: list[int]) -> Message | None:
    """What new answers to those steps would change."""
    if replaced := [str(step) for step in new_steps if step in work.answered]:
        return nmsg(
            "It would replace the answer to step {steps}.",
            "It would replace the answers to steps {steps}.",
            len(replaced),
            steps=all_of(replaced),
        )
    return msg("It would add answers to work that is handed in.") if work.receipt and new_steps else None


def _enrolled(room: Classroom, book: Gradebook, source: str, name: str, answers: dict[int, Answer]) -> Outcome:
    learner = room.roster.add(next(filter(room.roster.is_free, _nicknames(name))))
    return _added(book, source, learner, answers, msg("This is a new learner in the class."))


def _added(book: Gradebook, source: str, learner: Member, answers: dict[int, Answer], *remarks: Message) -> Outcome:
    book.take_homework(learner.id, answers)
    text = nmsg(
        "Added {count} answer from {name}.", "Added {count} answers from {name}.", len(answers), name=learner.nickname
    )
    return Outcome(source, "added", joined([text, *remarks]))


def _nicknames(name: str) -> Iterator[str]:
    """For the first learner of that name, and then for each further one: Ana, Ana 2, Ana 3."""
    for number in count(1):
        ending = "" if number == 1 else f" {number}"
        yield name[: LONGEST_NICKNAME - len(ending)].rstrip() + ending


def _namesakes(room: Classroom, name: str) -> tuple[Member, ...]:
    """Empty unless one has the plain name."""
    named = [room.roster.named(nickname) for nickname in islice(_nicknames(name), _MOST_CANDIDATES)]
    return tuple(filter(None, named)) if named[0] else ()


def _similar(room: Classroom, name: str) -> tuple[Member, ...]:
    """Those whose name has all the words of the other, leaving accents aside: Zoe Miller and Zoë."""
    words = _words(name)
    named = ((learner, _words(learner.nickname)) for learner in room.learners)
    similar = (learner for learner, own in named if own and words and (own <= words or words <= own))
    return tuple(islice(similar, _MOST_CANDIDATES))


def _words(name: str) -> set[str]:
    bare = regex.sub(r"(?<=\p{Latin})\p{M}+", "", unicodedata.normalize("NFD", name.casefold()))
    return set(regex.findall(r"\w+", bare))
