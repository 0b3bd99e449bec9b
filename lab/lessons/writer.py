"""From a lesson to its Markdown, which the parser reads back."""

import re

from lab.lessons.lesson import Lesson, Step
from lab.lessons.parser import classified_lines

_OPTION_MARK = re.compile(r"^(\s*[-*+] )(?=\[[ xX]?\])")


def to_markdown(lesson: Lesson) -> str:
    summary = re.sub(r"^(?=#+ |```|~~~)", r"\\", _one_line(lesson.summary))
    head = f"# {_one_line(lesson.title)}\n{summary}".strip()
    return "\n\n".join([head, *map(step_markdown, lesson.steps)]) + "\n"


def step_markdown(step: Step) -> str:
    """It reads `settings`, not `link`, so a step that was never parsed can be written too."""
    opening = [f"## {_one_line(step.title)}", *_lab_block(step), _prose(step.before)]
    question = [f"### {_one_line(step.question)}", *_answers(step)] if step.question else []
    after = re.sub(r"^\s*>", r"\\>", _prose(step.after))  # or it would be the last option's reason
    return "\n\n".join(filter(None, ["\n".join(opening).strip(), "\n".join(question), after]))


def _lab_block(step: Step) -> list[str]:
    if not step.show:
        return []
    others = {"column": step.column, "group": step.group, "controls": ", ".join(sorted(step.controls))}
    settings = [("show", step.show), *step.settings.items(), *(each for each in others.items() if each[1])]
    return _block("lab", [*settings, *(("claim", claim) for claim in step.claims.values())])


def _answers(step: Step) -> list[str]:
    if step.asks:
        number = [("value", step.value), ("tolerance", repr(step.tolerance).removesuffix(".0"))]
        settings = {"number": number, "goal": [("goal", goal) for goal in step.goals], "written": []}[step.asks]
        return _block("answer", [("kind", step.asks), *settings])
    lines = []
    for option in step.options:
        lines.append(f"- [{'x' if option.right else ' '}] {_one_line(option.text)}")
        if reason := _one_line(option.reason):
            lines.append(f"  > {reason}")
    return lines


def _block(name: str, settings: list[tuple[str, str]]) -> list[str]:
    return [f"```{name}", *(f"{key}: {' '.join(value.splitlines())}" for key, value in settings), "```"]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _prose(text: str) -> str:
    """Lines that would start a step, a question or an option get a backslash."""
    lines = []
    for _, line, kind in classified_lines(re.sub(r"\A\s*\n", "", text.rstrip())):
        if kind in ("h2", "h3"):
            lines.append("\\" + line)
        else:
            lines.append(_OPTION_MARK.sub(r"\1\\", line) if kind == "item" else line)
    return "\n".join(lines)
