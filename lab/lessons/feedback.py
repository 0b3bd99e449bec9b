"""What a learner is told about a guess, as Markdown. The lesson page and the take-home file say the same."""

from lab.i18n.text import _
from lab.instruments.instrument import Findings
from lab.lessons.claims import filled
from lab.lessons.lesson import Option, Step


def guess_feedback(step: Step, chosen: Option | None, own: Findings) -> str:
    """`own` are the figures of the step's own experiment."""
    right = next(option for option in step.options if option.right)
    if chosen is right:
        return filled(_("**Right: {answer}.** {reason}", answer=right.text, reason=right.reason), own)
    answer = _("**The answer: {answer}.** {reason}", answer=right.text, reason=right.reason)
    guess = _("You said: {guess}. {reason}", guess=chosen.text, reason=chosen.reason) if chosen else ""
    return filled(f"{guess}\n\n{answer}", own).strip()


def earlier_answer(step: Step, own: Findings) -> str:
    """Once the learner has changed the experiment."""
    right = next(option for option in step.options if option.right)
    return _("Before your change, the answer was: {answer}.", answer=filled(right.text, own))
