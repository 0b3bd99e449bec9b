"""From a Markdown file to a lesson. docs/lessons.md describes the format."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt

from lab.data.dataset import Source
from lab.data.generated import Generated
from lab.i18n.text import Message, msg
from lab.instruments.catalog import INSTRUMENTS
from lab.lessons.claims import CONDITION, FIGURE, holds
from lab.lessons.lesson import Lesson, Option, Step
from lab.lessons.shows import SHOWS
from lab.notices import UserError, listed
from lab.project.locks import KIND
from lab.reading.numbers import read_number
from lab.sharing.link import Link, NeedsFile, read_fields

# Blocks only. Lessons show no HTML, and only `#` makes a heading.
_MARKDOWN = MarkdownIt().disable(["inline", "html_block", "lheading"])
_NOT_CLOSED = msg("This block is not closed with ```.")
_OPTION = re.compile(r"\s*[-*+] \[([ xX]?)\] *(.*)")
_CHOICES = ("data", "model", "split", "instrument")
_OWN_DATA = ("file", "file.id")
GOAL_SHOWS = ("train", "evaluate")


class Line(NamedTuple):
    number: int
    text: str
    kind: str  # "h1" to "h6", "item" of a list, "lab" or "answer" and "end" for the fences of a block, or "text"


class LessonError(UserError):
    def __init__(self, line: int, text: Message) -> None:
        super().__init__(msg("line {line}: {mistake}", line=line, mistake=text))
        self.line, self.mistake = line, text


def parse(file: str, text: str, sources: Sequence[Source] = ()) -> Lesson:
    """`sources` is the own data that came with the text."""
    sections: list[list[Line]] = [[]]
    for line in classified_lines(text):
        if line.kind == "h2":
            sections.append([])
        sections[-1].append(line)
    head = [line for line in sections[0] if line.text]
    if not head or head[0].kind != "h1" or head[0].text == "#":
        raise LessonError(head[0].number if head else 1, msg("A lesson starts with its title, as in '# My lesson'."))
    if len(sections) == 1:
        raise LessonError(head[-1].number, msg("A lesson needs a step, which starts like '## My first step'."))
    key, summary = re.sub(r"^\d+[-_ ]*(?=.)", "", file.rpartition(".")[0]), " ".join(line.text for line in head[1:])
    steps = [_step(section, sources) for section in sections[1:]]
    return Lesson(key, file, head[0].text[2:], summary, steps, sources=tuple(sources))


def classified_lines(text: str) -> list[Line]:
    """The source lines, classified by markdown-it. Prose is kept as it was written, for the page to render."""
    lines = text.replace("\u00a0", " ").splitlines()  # as pasted from a web page
    kinds = ["text"] * len(lines)
    # Without indentation, so that an answer or a block that was indented by accident still counts.
    for token in _MARKDOWN.parse("".join(line.lstrip() + "\n" for line in lines)):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and lines[start].startswith(token.markup + " "):
            kinds[start] = token.tag
        elif token.type == "list_item_open":
            kinds[start] = "item"
        elif token.type == "fence" and token.level == 0:
            inside = token.content.splitlines()
            closed = len(inside) == end - start - 2  # the fence spans its content and two marker lines
            if token.info.strip().lower() == "lab":
                kinds[start] = "lab"
                kinds[end - 1] = "end" if closed else kinds[end - 1]
            elif f"{token.markup}lab" in inside or (not closed and any(line.startswith("## ") for line in inside)):
                # A stray fence, which would hide the steps after it.
                raise LessonError(start + 1, _NOT_CLOSED)
            elif token.info.strip().lower() == "answer" and closed:
                kinds[start], kinds[end - 1] = "answer", "end"
    return [Line(index + 1, line.rstrip(), kinds[index]) for index, line in enumerate(lines)]


def _step(lines: list[Line], sources: Sequence[Source]) -> Step:
    step, rest, quoted = Step(lines[0].text[3:], lines[0].number), iter(lines[1:]), []
    has_options = any(line.kind == "item" and _OPTION.fullmatch(line.text) for line in lines)
    answer_block: tuple[int, list[tuple[int, str, str]]] | None = None
    for number, line, kind in rest:
        option = _OPTION.fullmatch(line) if kind == "item" else None
        if kind == "lab":
            _set_up(step, number, list(_settings(number, rest)), sources)
        elif kind == "answer" and step.question and not (has_options or answer_block):  # elsewhere it is prose
            answer_block = number, list(_settings(number, rest))
        elif kind == "h3":
            if step.question:
                raise LessonError(number, msg("A step has one question. Start another step with '## '."))
            step.question = line[4:]
        elif option:
            if not step.question:
                raise LessonError(number, msg("Put a question above the answers, as in '### What will happen?'."))
            if option[2] in (each.text for each in step.options):
                raise LessonError(number, msg("This answer is there twice."))
            step.options.append(Option(option[2], option[1] in ("x", "X")))
        elif step.options and not step.after.strip() and line.lstrip().startswith(">"):
            step.options[-1].reason += line.lstrip().removeprefix(">")
        elif step.options or answer_block:
            step.after += line + "\n"
        else:
            step.before += line + "\n"
        # The first format let a figure stand above the options, where it shows as it is written.
        after_answers = not option if has_options else answer_block is not None
        quoted += [(number, match, after_answers) for mark in (FIGURE, CONDITION) for match in mark.finditer(line)]
    if answer_block:
        _set_answer(step, *answer_block)
    elif step.question and (len(step.options) < 2 or sum(option.right for option in step.options) != 1):
        raise LessonError(
            step.line, msg("A question needs two answers or more, '- [ ] like this', and one ticked with [x].")
        )
    known = SHOWS[step.show].findings if step.link else ()
    for number, match, after_answers in quoted:
        if match.re is CONDITION:
            _check_claim(number, match[1], known)
        elif match[1] not in known:
            raise LessonError(number, _no_such_figure(match[1], known))
        if step.question and not after_answers:
            raise LessonError(number, msg("A figure comes from the run, so it can only stand after the answers."))
    return step


def _settings(start: int, rest: Iterator[Line]) -> Iterator[tuple[int, str, str]]:
    """The line number, name and value of each setting, up to the end of the block that opens at `start`."""
    for number, line, kind in rest:
        if kind == "end":
            return
        if line.startswith("## "):
            break
        name, colon, value = (part.strip() for part in line.partition(":"))
        if colon:
            yield number, name.lower(), value
        elif line:
            raise LessonError(number, msg("Write a setting as 'name: value', and close the block with ```."))
    raise LessonError(start, _NOT_CLOSED)


def _set_up(step: Step, start: int, settings: list[tuple[int, str, str]], sources: Sequence[Source]) -> None:
    step.claims |= {number: value for number, name, value in settings if name == "claim"}
    entries = {name: (number, value) for number, name, value in settings if name != "claim"}
    number, step.show = entries.pop("show", (start, "train"))
    if step.show not in SHOWS:
        raise LessonError(
            number,
            msg(
                "There is nothing called {name} to show. Choose from: {names}.",
                name=listed([step.show]),
                names=", ".join(SHOWS),
            ),
        )
    controls_line, controls = entries.pop("controls", (start, ""))
    if step.show == "groups":
        step.column, step.group = (entries.pop(name, (start, ""))[1] for name in ("column", "group"))
        if not (step.column and step.group):
            raise LessonError(number, msg("'groups' needs two more lines, such as 'column: sex' and 'group: female'."))
    query = {"instrument": step.show} if step.show in INSTRUMENTS else {}
    step.settings = {name: value for name, (_, value) in entries.items()}
    step.link, step.controls = _link(query, entries, sources), frozenset(re.findall(r"[\w.]+", controls))
    spec = step.link.spec
    parts = {"data": spec.data, "split": spec.split, "model": spec.model, "folds": step.link.folds}
    if unknown := step.controls - {f"{p}.{name}" for p, each in parts.items() for name in (KIND, *each.controls())}:
        raise LessonError(controls_line, msg("There is no control called {names}.", names=listed(sorted(unknown))))
    if step.show in ("truth", "rule") and not isinstance(spec.data, Generated):
        raise LessonError(number, msg("'{show}' needs a map, a shape or a curve.", show=step.show))
    for at, claim in step.claims.items():
        _check_claim(at, claim, SHOWS[step.show].findings)


def _link(query: dict[str, str], entries: dict[str, tuple[int, str]], sources: Sequence[Source]) -> Link:
    for name, (at, _) in entries.items():
        is_part = name.partition(".")[0] in (*_CHOICES, "scoring", "folds") and name not in ("scoring", "folds")
        if not (is_part or name in _OWN_DATA):
            text = msg(
                "There is no setting called {name}. Write it like 'model.depth' or 'data.points'.", name=listed([name])
            )
            raise LessonError(at, text)
    values = {name: value for name, (_, value) in entries.items()}
    try:
        return read_fields(query | values, sources)
    except NeedsFile:
        text = msg("This step needs own data that is not in the lesson. Open the lesson's whole file, with its data.")
        raise LessonError(min(at for at, _ in entries.values()), text) from None
    except UserError:
        # Again one setting at a time, so that the mistake has a line.
        query = query | {name: values[name] for name in ("data", *_OWN_DATA) if "file" in values and name in values}
        for name, (at, value) in sorted(entries.items(), key=lambda entry: entry[0] not in _CHOICES):
            try:
                read_fields(query := query | {name: value}, sources)
            except UserError as error:
                raise LessonError(at, error.text) from None
        raise


def _set_answer(step: Step, start: int, settings: list[tuple[int, str, str]]) -> None:
    entries = {name: (number, value) for number, name, value in settings}
    at, kind = entries.pop("kind", (start, ""))
    match kind:
        case "number":
            step.asks = "number"
            _set_number(step, entries.pop("value", (start, "")), entries.pop("tolerance", (start, "0")))
        case "goal":
            step.asks = "goal"
            entries.pop("goal", None)
            _set_goals(step, start, {number: value for number, name, value in settings if name == "goal"})
        case "written":
            step.asks = "written"
        case _:
            raise LessonError(at, msg("An answer block needs 'kind: number', 'kind: written' or 'kind: goal'."))
    for name, (at, _) in entries.items():
        raise LessonError(at, msg("This kind of answer has no setting called {name}.", name=listed([name])))


def _set_number(step: Step, value: tuple[int, str], tolerance: tuple[int, str]) -> None:
    name, known = value[1].removesuffix("%").strip(), SHOWS[step.show].findings if step.link else ()
    if name.isidentifier() and name not in known:
        raise LessonError(value[0], _no_such_figure(name, known))
    if name not in known and math.isnan(_number(name)):
        raise LessonError(value[0], msg("Give the right number, such as 0.5 or 90%, or the name of a figure."))
    name = name if name in known or not math.isnan(read_number(name)) else repr(_number(name))
    step.value, step.tolerance = name + "%" * value[1].endswith("%"), _number(tolerance[1])
    if not step.tolerance >= 0:
        raise LessonError(tolerance[0], msg("The tolerance must be a number such as 0.5, and not below zero."))


def _number(text: str) -> float:
    """0,9 is read with a decimal comma, as it can be read in no other way."""
    return read_number(text, ",") if math.isnan(number := read_number(text)) else number


def _set_goals(step: Step, start: int, goals: dict[int, str]) -> None:
    if step.show not in GOAL_SHOWS:
        raise LessonError(start, msg("A goal needs an experiment that shows the training or the scores."))
    if not step.controls or not all(name.startswith("model.") for name in step.controls):
        raise LessonError(start, msg("For a goal, let learners change some of the model's settings, and no others."))
    if not goals:
        raise LessonError(start, msg("A goal needs a condition, such as 'goal: validation >= 0.9'."))
    for at, goal in goals.items():
        _check_claim(at, goal, SHOWS[step.show].findings)
    step.goals = list(goals.values())


def _check_claim(line: int, claim: str, known: tuple[str, ...]) -> None:
    try:
        holds(claim, dict.fromkeys(known, 1.0))
    except KeyError as error:
        raise LessonError(line, _no_such_figure(error.args[0], known)) from None
    except (SyntaxError, ValueError):
        raise LessonError(line, msg("A claim is one comparison, such as 'training > validation + 0.05'.")) from None


def _no_such_figure(name: str, known: tuple[str, ...]) -> Message:
    if not known:
        return msg("This step gives no figure called '{name}'. It has no lab block, so it gives none.", name=name)
    return msg("This step gives no figure called '{name}'. It gives: {names}.", name=name, names=", ".join(known))
