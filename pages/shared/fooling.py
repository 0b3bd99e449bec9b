"""How a model did on new examples that were meant to fool it."""

import streamlit as st

from lab.i18n.text import _, joined
from lab.trying.check import Check
from lab.trying.markup import fooled_html, parts_key
from lab.workspace.tasks import BackgroundTask
from pages.shared.display import cards, why
from pages.shared.messages import escaped
from pages.shared.tasks import follow


def _show(check: Check | None) -> None:
    if not (check and (fooling := check.fooling)):
        return
    st.markdown(f"**{escaped(fooling.finding)}** {escaped(fooling.counts)}")
    cards(fooling.cards)
    if decided := check.decided:
        some = _("Here are {shown} of the {wrong:,} that it got wrong.", shown=len(decided), wrong=len(fooling.fooled))
        which = some if len(fooling.fooled) > len(decided) else _("Here is what it got wrong.")
        photos = parts_key(dataset) if (dataset := fooling.result.spec.dataset).medium == "photos" else ""
        st.caption(joined([which, photos]))
        st.html(fooled_html(fooling, decided))
    why(*fooling.reasons)


def show_check(task: BackgroundTask[Check]) -> None:
    follow(task, _("Trying the new examples"), lambda: _show(task.value), again=_("Start again"))
