"""What a learner is told about a guess, as Markdown. The lesson page and the take-home file say the same."""

from typing import NamedTuple

from lab.i18n.text import _
from lab.instruments.instrument import Findings
from lab.lessons.claims import filled
from lab.lessons.lesson import Option, Step


class Remark(NamedTuple):
    label: str
    answer: str
    reason: str
    mood: str  # "right", "result" or neither


def guess_remarks(step: Step, chosen: Option | None, own: Findings) -> list[Remark]:
    """A guess comes before the evidence, so it is never called wrong. `own` are the step's own figures."""

    def remark(label: str, option: Option, mood: str) -> Remark:
        return Remark(label, filled(option.text, own), filled(option.reason, own).strip(), mood)

    right = next(option for option in step.options if option.right)
    if chosen is right:
        return [remark(_("Your guess came true"), right, "right")]
    guess = [remark(_("Your guess"), chosen, "")] if chosen else []
    return [*guess, remark(_("What the experiment shows"), right, "result")]


def guess_feedback(step: Step, chosen: Option | None, own: Findings) -> str:
    remarks = guess_remarks(step, chosen, own)
    return "\n\n".join(f"{each.label}\\\n**{each.answer}**\n\n{each.reason}".strip() for each in remarks)


def earlier_answer(step: Step, own: Findings) -> str:
    """Once the learner has changed the experiment."""
    right = next(option for option in step.options if option.right)
    return _("Before your change, the answer was: {answer}.", answer=filled(right.text, own))
