"""From a Markdown file to a lesson. docs/lessons.md describes the format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from lab.data.generated import Generated
from lab.i18n.text import Message, msg
from lab.instruments.catalog import INSTRUMENTS
from lab.lessons.claims import CONDITION, FIGURE, holds
from lab.lessons.lesson import Lesson, Option, Step
from lab.lessons.shows import SHOWS
from lab.notices import UserError, listed
from lab.project.locks import KIND
from lab.sharing.link import read_fields

# Blocks only. Lessons show no HTML, and only `#` makes a heading.
_MARKDOWN = MarkdownIt().disable(["inline", "html_block", "lheading"])
_NOT_CLOSED = msg("This block is not closed with ```.")
_OPTION = re.compile(r"\s*[-*+] \[([ xX]?)\] *(.*)")
_CHOICES = ("data", "model", "split", "instrument")


class Line(NamedTuple):
    number: int
    text: str
    kind: str  # "h1" to "h6", "item" of a list, "lab" and "end of lab" for the fences of a lab block, or "text"


class LessonError(UserError):
    def __init__(self, line: int, text: str) -> None:
        super().__init__(msg("line {line}: {mistake}", line=line, mistake=text))


def parse(file: str, text: str) -> Lesson:
    sections: list[list[Line]] = [[]]
    for line in _lines(text):
        if line.kind == "h2":
            sections.append([])
        sections[-1].append(line)
    head = [line for line in sections[0] if line.text]
    if not head or head[0].kind != "h1" or head[0].text == "#":
        raise LessonError(head[0].number if head else 1, msg("A lesson starts with its title, as in '# My lesson'."))
    if len(sections) == 1:
        raise LessonError(head[-1].number, msg("A lesson needs a step, which starts like '## My first step'."))
    key, summary = re.sub(r"^\d+[-_ ]*(?=.)", "", file.rpartition(".")[0]), " ".join(line.text for line in head[1:])
    return Lesson(key, file, head[0].text[2:], summary, list(map(_step, sections[1:])))


def _lines(text: str) -> list[Line]:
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
                kinds[end - 1] = "end of lab" if closed else kinds[end - 1]
            elif f"{token.markup}lab" in inside or (not closed and any(line.startswith("## ") for line in inside)):
                # A stray fence, which would hide the steps after it.
                raise LessonError(start + 1, _NOT_CLOSED)
    return [Line(index + 1, line.rstrip(), kinds[index]) for index, line in enumerate(lines)]


def _step(lines: list[Line]) -> Step:
    step, rest, quoted = Step(lines[0].text[3:], lines[0].number), iter(lines[1:]), []
    for number, line, kind in rest:
        option = _OPTION.fullmatch(line) if kind == "item" else None
        if kind == "lab":
            _set_up(step, number, list(_lab_settings(number, rest)))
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
        elif step.options:
            step.after += line + "\n"
        else:
            step.before += line + "\n"
        after_answers = step.options and not option
        quoted += [(number, match, after_answers) for mark in (FIGURE, CONDITION) for match in mark.finditer(line)]
    if step.question and (len(step.options) < 2 or sum(option.right for option in step.options) != 1):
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


def _lab_settings(start: int, rest: Iterator[Line]) -> Iterator[tuple[int, str, str]]:
    """The line number, name and value of each setting, up to the end of the block that opens at `start`."""
    for number, line, kind in rest:
        if kind == "end of lab":
            return
        if line.startswith("## "):
            break
        name, colon, value = (part.strip() for part in line.partition(":"))
        if colon:
            yield number, name.lower(), value
        elif line:
            raise LessonError(number, msg("Write a setting as 'name: value', and close the block with ```."))
    raise LessonError(start, _NOT_CLOSED)


def _set_up(step: Step, start: int, settings: list[tuple[int, str, str]]) -> None:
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
    # One setting at a time, so that a mistake has a line.
    for name, (at, value) in sorted(entries.items(), key=lambda entry: entry[0] not in _CHOICES):
        if name.partition(".")[0] not in (*_CHOICES, "scoring", "folds") or name in ("scoring", "folds"):
            raise LessonError(
                at,
                msg(
                    "There is no setting called {name}. Write it like 'model.depth' or 'data.points'.",
                    name=listed([name]),
                ),
            )
        try:
            read_fields(query := query | {name: value})
        except UserError as error:
            raise LessonError(at, error.text) from None
    step.link, step.controls = read_fields(query), frozenset(re.findall(r"[\w.]+", controls))
    spec = step.link.spec
    parts = {"data": spec.data, "split": spec.split, "model": spec.model, "folds": step.link.folds}
    if unknown := step.controls - {f"{p}.{name}" for p, each in parts.items() for name in (KIND, *each.controls())}:
        raise LessonError(controls_line, msg("There is no control called {names}.", names=listed(sorted(unknown))))
    if step.show in ("truth", "rule") and not isinstance(spec.data, Generated):
        raise LessonError(number, msg("'{show}' needs a map, a shape or a curve.", show=step.show))
    for at, claim in step.claims.items():
        _check_claim(at, claim, SHOWS[step.show].findings)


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
