"""Plans, worksheets and keys as HTML files that print well, and ask nothing of any host."""

from collections.abc import Sequence

from lab.export.charts import chart_json, plotly_script
from lab.i18n.templates import render_html
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.lessons.lesson import Lesson
from lab.lessons.prose import plain_text, prose_html
from lab.unit.key import key_steps
from lab.unit.periods import Period
from lab.unit.worksheet import PrintedStep, worksheet_steps


def plan_sheet(period: Period) -> bytes:
    return _page("plan", title=period.name, summary=period.summary, plan=prose_html(period.plan))


def worksheet(title: str, lessons: Sequence[Lesson], homework: Sequence[Lesson] = ()) -> bytes:
    """The homework starts on a new page."""
    parts = [_part(lesson, worksheet_steps(lesson), homework) for lesson in (*lessons, *homework)]
    return _page("worksheet", title=title, parts=parts)


def answer_key(
    title: str, lessons: Sequence[Lesson], homework: Sequence[Lesson], executor: Executor, progress: Progress
) -> bytes:
    every = (*lessons, *homework)
    progress.report({(lesson.key, place + 1): 0.0 for lesson in every for place in range(len(lesson.steps))})
    parts = [_part(lesson, key_steps(lesson, executor, progress), homework) for lesson in every]
    return _page("key", title=title, parts=parts, drawn=chart_json, plotly=plotly_script())


def _part(lesson: Lesson, steps: list[PrintedStep], homework: Sequence[Lesson]) -> dict[str, object]:
    is_homework = any(lesson is each for each in homework)
    has_guess = any(step.kind == "guess" for step in steps)
    return {"title": plain_text(lesson.title), "steps": steps, "is_homework": is_homework, "has_guess": has_guess}


def _page(name: str, **values: object) -> bytes:
    return render_html(f"sheets/{name}.html.jinja", **values).encode(errors="replace")
