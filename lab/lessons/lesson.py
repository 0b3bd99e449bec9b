"""A lesson, its steps, and testing their claims."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Literal

from lab.data.dataset import Source
from lab.i18n.text import Message, msg
from lab.instruments.instrument import Findings
from lab.lessons.claims import all_hold
from lab.lessons.group import group_findings
from lab.lessons.shows import SHOWS
from lab.notices import Cancelled, UserError
from lab.sharing.link import Link
from lab.workspace.workspace import Workspace

Kind = Literal["text", "guess", "choice", "number", "written", "goal"]
OpenKind = Literal["number", "written", "goal"]  # questions without options


@dataclass
class Option:
    text: str
    right: bool
    reason: str = ""


@dataclass
class Step:
    """Some prose, and perhaps an experiment (`link`) and a question."""

    title: str
    line: int
    before: str = ""
    question: str = ""
    options: list[Option] = field(default_factory=list)
    after: str = ""
    show: str = ""
    link: Link | None = None
    controls: frozenset[str] = frozenset()
    claims: dict[int, str] = field(default_factory=dict)  # by line
    column: str = ""  # if it shows groups: the column that makes them,
    group: str = ""  # and the one that its figures are about
    settings: dict[str, str] = field(default_factory=dict)  # those of the lab block, from which `link` was read
    asks: OpenKind | None = None
    value: str = ""  # the right number, or the figure that gives it; it ends in % if a percentage is asked for
    tolerance: float = 0  # in the units of `value`
    goals: list[str] = field(default_factory=list)  # comparisons that must all hold of the learner's model

    @property
    def kind(self) -> Kind:
        if self.options:
            return "guess" if self.link else "choice"
        return self.asks or "text"

    @property
    def is_marked(self) -> bool:
        """By the lab or by the teacher. A guess never is."""
        return self.kind not in ("text", "guess")

    @property
    def figure(self) -> str:
        """The name of the figure that is the right number. Empty if the lesson gives the number itself."""
        return name if (name := self.value.removesuffix("%")).isidentifier() else ""

    def without_key(self) -> "Step":
        """For a learner who must not see a marked question's answer, its reasons or the prose that follows it."""
        if not self.is_marked:
            return self
        options = [Option(each.text, False) for each in self.options]
        value = "%" if self.value.endswith("%") else ""
        return replace(self, options=options, after="", value=value, tolerance=0, claims={})

    def measure(self, workspace: Workspace) -> Findings | None:
        findings = SHOWS[self.show].measure(workspace)
        if self.column and findings and not findings["refused"] and (result := workspace.result):
            return findings | group_findings(result.at(int(findings["steps"])), self.column, self.group)
        return findings

    @property
    def explanation(self) -> str:
        """The prose that is about the run."""
        return self.after if self.question else self.before

    @property
    def text(self) -> str:
        return " ".join([self.before, self.question, *(f"{o.text} {o.reason}" for o in self.options), self.after])

    def reworded(self, reword: Callable[[str], str]) -> "Step":
        options = [Option(reword(each.text), each.right, reword(each.reason)) for each in self.options]
        title, before, question, after = map(reword, (self.title, self.before, self.question, self.after))
        return replace(self, title=title, before=before, question=question, options=options, after=after)


@dataclass
class Lesson:
    key: str
    file: str
    title: str
    summary: str
    steps: list[Step]
    pictures: dict[str, bytes] = field(default_factory=dict)  # WebP, by the name that the prose gives
    sources: tuple[Source, ...] = ()  # the teacher's own data, which the lab blocks name

    def reworded(self, reword: Callable[[str], str]) -> "Lesson":
        steps = [step.reworded(reword) for step in self.steps]
        return replace(self, title=reword(self.title), summary=reword(self.summary), steps=steps)

    def step_title(self, number: int) -> Message:
        # Translators: a lesson's title, then the title of one of its steps.
        return msg("{lesson}: {step}", lesson=self.title, step=self.steps[number - 1].title)


def broken_claims(workspace: Workspace, step: Step, seed: int) -> list[Message]:
    """Run the step with every seed moved on by that much."""
    assert step.link
    parts = {part: getattr(step.link.spec, part) for part in ("data", "split", "model")} | {"folds": step.link.folds}
    moved = {
        part: each.changed(seed=each.seed + seed) if hasattr(each, "seed") else each for part, each in parts.items()
    }
    folds = moved.pop("folds")
    workspace.change(replace(step.link, spec=step.link.spec.having(**moved), folds=folds).opened_in)
    findings = awaited(workspace, step)
    figures = ", ".join(
        f"{name} {value:.3g}" for name, value in findings.items() if name in " ".join(step.claims.values())
    )
    return [
        msg(
            "line {line}: '{claim}' is false with the seeds moved by {seed} ({figures})",
            **{"line": line, "claim": claim, "seed": seed, "figures": figures},
        )
        for line, claim in step.claims.items()
        if not all_hold([claim], findings)
    ]


def awaited(
    workspace: Workspace, step: Step, stop: Event | None = None, report: Callable[[float], None] = lambda share: None
) -> Findings:
    """It reports the share of the training that is done."""
    earlier = set(workspace.tasks)
    while (findings := step.measure(workspace)) is None:
        if stop and stop.is_set():
            raise Cancelled
        folds = workspace.project.cross_validation if step.show == "folds" else None
        for failure in filter(None, [each.failure for each in (folds, *set(workspace.tasks) - earlier) if each]):
            raise UserError(failure.text)
        if run := workspace.state.run:
            report(run.step / run.spec.model.steps)
        time.sleep(0.01)
    return findings
