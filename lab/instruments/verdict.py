"""What a verdict holds, and the words for each kind."""

from dataclasses import dataclass
from typing import NamedTuple

from lab.i18n.text import Message, joined, msg
from lab.instruments.evidence import Gap
from lab.instruments.remedy import Remedy
from lab.notices import Level, Notice


class _Kind(NamedTuple):
    level: Level
    headline: Message
    code: str = ""  # where the released code is not the kind's own key


KINDS = {
    "diverged": _Kind("error", msg("Training failed, because the error grew instead of falling.")),
    "no-validation": _Kind("info", msg("There are no validation rows that can judge this model."), "too-little-data"),
    "learning-rate": _Kind("warning", msg("Its learning steps are too large. Smaller ones work better.")),
    "recognises": _Kind("warning", msg("It recognises what it has seen, and does badly on anything new.")),
    "drift": _Kind("warning", msg("The pattern changes over time, so it does worse on later rows.")),
    "overfitting": _Kind("warning", msg("It memorises its training rows, and does worse on new ones.")),
    "threshold": _Kind("info", msg("Your threshold lowers the score. That may be what you want.")),
    "rare-class": _Kind("warning", msg("It can tell the classes apart, but it misses one too often.")),
    "overconfident": _Kind("warning", msg("It is too sure of its answers, also when they are wrong.")),
    "underfitting": _Kind("warning", msg("It is too simple to learn the pattern.")),
    "no-better-than-baseline": _Kind("warning", msg("It does no better than a simple guess.")),
    "too-little-data": _Kind("info", msg("There are too few rows to say how good it is.")),
    "close-to-baseline": _Kind("info", msg("It is not clearly better than a simple guess.")),
    "memorises": _Kind("info", msg("It memorises a lot, but a simpler model does no better."), "fine"),
    "fine": _Kind("info", msg("It has learned a pattern that also works on new rows.")),
}


@dataclass(frozen=True)
class Verdict:
    kind: str  # a key of `KINDS`
    title: Message  # the finding's name, as the command line and the report give it
    reasons: tuple[Message, ...]
    remedies: tuple[Remedy, ...] = ()  # the best first
    gap: Gap | None = None

    @property
    def code(self) -> str:
        return KINDS[self.kind].code or self.kind

    @property
    def level(self) -> Level:
        return KINDS[self.kind].level

    @property
    def headline(self) -> Message:
        return KINDS[self.kind].headline

    @property
    def reason(self) -> Message:
        return joined(self.reasons)

    @property
    def notice(self) -> Notice:
        return Notice(self.code, self.level, msg("{title}. {reason}", title=self.title, reason=self.reason))
