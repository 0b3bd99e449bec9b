"""How a model did on new examples that were meant to fool it."""

from collections.abc import Iterator

from lab.i18n.text import _, joined
from lab.trying.check import Check
from lab.trying.markup import fooled_html, parts_key
from lab.views.blocks import (
    Block,
    Caption,
    Lead,
    cards_html,
    why_html,
)


def check_view(check: Check | None) -> Iterator[Block]:
    if not (check and (fooling := check.fooling)):
        return
    yield Lead(fooling.finding, fooling.counts)
    yield cards_html(fooling.cards)
    if decided := check.decided:
        some = _("Here are {shown} of the {wrong:,} that it got wrong.", shown=len(decided), wrong=len(fooling.fooled))
        which = some if len(fooling.fooled) > len(decided) else _("Here is what it got wrong.")
        photos = parts_key(dataset) if (dataset := fooling.result.spec.dataset).medium == "photos" else ""
        yield Caption(joined([which, photos]))
        yield fooled_html(fooling, decided)
    yield why_html(*fooling.reasons)
